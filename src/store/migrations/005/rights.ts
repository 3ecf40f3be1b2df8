import type { Migration } from "../migration.js";

export const rights: Migration["statements"] = ({ types: { integer, text } }) => [
  `alter table tillbook_actions add column former_role ${text}`,
  `alter table tillbook_actions add column former_refund_limit ${text}`,
  "create index tillbook_actions_subject on tillbook_actions (subject) where order_id is null",

  `alter table tillbook_refund_requests add column sent_after_action ${integer}`,
  // Earlier sends are placed after all that surely came before them: the request, its approval, and whatever was done
  // to those two people over a minute earlier. An action is dated before it waits for its lock, by its own node's clock.
  `update tillbook_refund_requests as q set sent_after_action = (
    select coalesce(max(seq), 0) from (
      select seq from tillbook_actions
        where order_id = q.order_id and subject = q.refund_id and action in ('refunds.create', 'refunds.approve')
      union all select seq from tillbook_actions
        where order_id is null and subject in (q.requested_by, q.approved_by) and at < q.last_sent_at - 60000
    ) as earlier)
    where sends > 0`,
];
