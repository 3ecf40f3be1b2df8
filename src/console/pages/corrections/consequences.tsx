import { keptOf } from "../../../books/model/totals.js";
import type { Consequence } from "../../../corrections/schemas.js";
import { type PageContext, usePageContext } from "../../page.js";
import { statusText } from "../../part-paid.js";

/** What a correction does to one order, in sentences, the weightiest first. */
function sentencesOf({ t, moneyText }: PageContext, change: Consequence): string[] {
  const { before, after, ships, shipped, opens, closes } = change;
  const say = t.consequence;
  const lines: (string | false)[] = [ships && say.ships];
  if (after) {
    const money = (amount: number) => moneyText({ amount, currency: after.currency });
    const status = statusText(t, after);
    const { paid, waived, refunded } = after.totals;
    const kept = keptOf(after.totals);
    const excess = paid - refunded - after.amount;
    if (before) {
      const cancels = after.canceled && !before.canceled;
      const isUndone = paid < before.totals.paid || cancels;
      lines.push(
        cancels && after.status !== "canceled" && say.cancels,
        isUndone && shipped && say.hadShipped,
        waived > before.totals.waived && say.waives(money(waived - before.totals.waived)),
        before.status === after.status ? say.staysIn(status) : say.status(statusText(t, before), status),
        before.amount !== after.amount && say.amount(money(before.amount), money(after.amount)),
        before.totals.paid !== paid && say.paid(money(before.totals.paid), money(paid)),
      );
    } else {
      lines.push(say.created(money(after.amount), status), after.fulfilled && say.history);
    }
    lines.push(
      after.status === "underpaid" && excess < 0 && say.short(money(-excess)),
      !after.canceled && excess > 0 && say.over(money(excess)),
      after.canceled && kept > 0 && say.notRefunded(money(kept)),
    );
  } else {
    lines.push(say.notCreated);
  }
  lines.push(
    change.notices.includes("order.part_paid") && say.toldOfPart,
    change.notices.includes("payment.moved") && say.toldOfMove,
    change.notices.includes("refund.refused") && say.refusesRefund,
    change.notices.includes("points.adjusted") && say.points,
    ...closes.map((kind) => say.closes(t.caseKind[kind])),
    ...opens.map((kind) => say.opens(t.caseKind[kind])),
  );
  return lines.filter((line) => line !== false);
}

/** The same as sentences, for a row of a table. They name their order where there are several. */
export function consequences(ctx: PageContext, changes: Consequence[]): string[] {
  return changes.flatMap((change) => {
    const lines = sentencesOf(ctx, change);
    return changes.length > 1 ? [`${ctx.t.correction.order(change.orderId)}: ${lines.join(" ")}`] : lines;
  });
}

/** What a correction would do to each order that it touches. */
export function Consequences({ changes }: { changes: Consequence[] }) {
  const ctx = usePageContext();
  return (
    <>
      {changes.map((change) => (
        <div class="consequences">
          <h3>{ctx.t.correction.order(change.orderId)}</h3>
          <ul>
            {sentencesOf(ctx, change).map((line, index) => (
              <li>{change.ships && index === 0 ? <strong>{line}</strong> : line}</li>
            ))}
          </ul>
        </div>
      ))}
    </>
  );
}
