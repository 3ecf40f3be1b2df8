import { type Catalogue, lookUp } from "../../text/catalogue.js";
import { usePageContext } from "../page.js";
import { Badge, type Tone } from "./components.js";

/** The colours of the states in each of these groups of the catalogue. A state that is not listed is neutral. */
const TONES = {
  orderStatus: {
    good: ["paid"],
    info: ["processing", "authorized", "partially_refunded"],
    warning: ["underpaid", "in_review"],
    bad: ["disputed"],
  },
  paymentStatus: { good: ["succeeded"], info: ["pending", "authorized"], bad: ["failed"] },
  refundStatus: {
    good: ["succeeded"],
    info: ["queued", "pending"],
    warning: ["awaiting_approval", "unknown"],
    bad: ["failed", "refused"],
  },
  receiptStatus: { good: ["succeeded"], info: ["pending"], bad: ["failed"] },
  closingStatus: { good: ["succeeded"], info: ["queued", "pending"], warning: ["unknown"], bad: ["failed"] },
  disputeStatus: { good: ["won"], warning: ["inquiry"], bad: ["open", "lost"] },
  effectState: { good: ["accepted"], info: ["queued"], bad: ["failed"] },
  caseState: { good: ["resolved"], warning: ["open"] },
  sourceHealth: { good: ["ok"], warning: ["warning"], bad: ["error"] },
  statementRow: {
    good: ["payment", "dispute_reversal"],
    info: ["refund"],
    warning: ["refund_reversal"],
    bad: ["dispute"],
  },
  verdict: {
    good: ["applied"],
    info: ["queued"],
    warning: ["unmatched", "wrong_mode", "busy"],
    bad: ["bad_signature", "stale", "malformed", "too_large", "handler_failed", "store_unavailable", "body_consumed"],
  },
  readOutcome: { warning: ["failed", "moved", "uncaptured"], bad: ["mismatch", "missing"] },
  movement: {
    good: ["payment in", "dispute in"],
    info: ["refund out"],
    warning: ["payment out", "refund in"],
    bad: ["dispute out"],
  },
  caseKind: {
    warning: [
      "underpaid",
      "overpaid",
      "currency_mismatch",
      "paid_after_cancel",
      "unmatched_payment",
      "invoice_unpaid",
      "wrong_mode",
      "refund_returned",
      "fraud_review",
      "missed_webhooks",
    ],
    bad: [
      "refund_unknown",
      "refund_failed",
      "receipt_failed",
      "provider_mismatch",
      "fraud_warning",
      "capture_failed",
      "dispute",
      "effect_failed",
      "event_failed",
      "source_unreachable",
      "bad_signature",
    ],
  },
  role: { info: ["support", "finance"], warning: ["admin"] },
} satisfies { [Group in keyof Catalogue]?: { [tone in Tone]?: (keyof Catalogue[Group])[] } };

type StateGroup = keyof typeof TONES;
type StateOf<Group extends StateGroup> = keyof Catalogue[Group] & string;

export function toneOf<Group extends StateGroup>(group: Group, state: StateOf<Group>): Tone {
  const tones = Object.entries(TONES[group]) as [Tone, string[]][];
  return tones.find(([, states]) => states.includes(state))?.[0] ?? "neutral";
}

/** A state's name in its colour. Outside the console, it must be given the catalogue. */
export function State<Group extends StateGroup>(props: { of: Group; is: StateOf<Group>; t?: Catalogue }) {
  const { of, is, t = usePageContext().t } = props;
  return <Badge tone={toneOf(of, is)}>{t[of][is] as string}</Badge>;
}

/** What somebody did. An action that a newer version recorded keeps its own name. */
export function actionText(t: Catalogue, action: string): string {
  return lookUp(t.action, action) ?? action;
}
