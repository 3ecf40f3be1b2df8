import type { Money } from "../money/money.js";
import { CATALOGUES, lookUp } from "../text/catalogue.js";
import { disputeReasonText } from "../text/dispute-reason.js";
import { plainMoneyText } from "../text/format.js";
import type { Language } from "../text/locale.js";
import { describeDifference } from "./describe-difference.js";
import { blamesDispute, type CaseDetails, type CaseText, failingId, UNLISTED_RETURNS } from "./details.js";
import { fraudReasonText, refundAdviceFor, refundFailureText } from "./reasons.js";

/** The words for staff, and apart from them whatever was said in words that are not ours. */
export function describeCase(details: CaseDetails, lang: Language = "en"): CaseText {
  const { summary, advice, detail } = pickText(details, lang);
  return { summary, advice, detail: detail ?? ("error" in details ? details.error : null) ?? null };
}

function pickText(details: CaseDetails, lang: Language): Omit<CaseText, "detail"> & Partial<CaseText> {
  const t = CATALOGUES[lang];
  const text = t.caseText;
  const format = (sum: Money): string => plainMoneyText(lang, sum);
  const money = "money" in details ? format(details.money) : "";
  switch (details.kind) {
    case "underpaid":
      return details.due ? text.underpaid(money, format(details.due)) : text.dueUnknown(money);
    case "overpaid":
      return text.overpaid(money, format(details.due));
    case "currency_mismatch":
      return text.currencyMismatch(money, format(details.due), details.due.currency);
    case "paid_after_cancel":
      return text.paidAfterCancel(money);
    case "unmatched_payment":
      return text.unmatchedPayment(details.paymentId, money, details.source);
    case "invoice_unpaid": {
      const phrases = {
        outside: text.invoicePaidOutside,
        no_money: text.invoiceWithoutMoney,
        other_payment: text.invoicePaidByOther,
      };
      return phrases[details.code](details.invoiceId, money, details.source);
    }
    case "wrong_mode":
      return text.wrongMode(details.source, lookUp(t.modeName, details.seen) ?? details.seen);
    case "bad_signature":
      return (details.stale ? text.staleSignature : text.badSignature)(details.source);
    case "refund_unknown":
      return text.refundUnknown(details.refundId, money, details.source);
    case "refund_failed": {
      const { refundId, code, source } = details;
      const why = refundFailureText(t, code);
      if (blamesDispute(code)) return { ...text.refundDisputed(refundId, money, why, source), detail: code };
      return {
        summary: text.refundFailed(refundId, money, why),
        advice: t.refundAdvice[refundAdviceFor(code)],
        detail: code,
      };
    }
    case "refund_returned":
      return text.refundReturned(details.refundId, money, details.source);
    case "receipt_failed":
      if ("closing" in details) {
        const { status, code = "" } = details.closing;
        if (status === "unknown" || status === "pending") return t.closingCase[status](money, details.source);
        return t.closingCase.failed(money, lookUp(t.closingCause, code) ?? t.closingCase.refused, details.source);
      }
      return details.refundId
        ? text.refundReceiptFailed(details.refundId, money, details.source)
        : text.paymentReceiptFailed(details.paymentId, money, details.source);
    case "provider_mismatch": {
      const { paymentId, source, difference } = details;
      if (difference.field === UNLISTED_RETURNS.field) return text.unlistedRefunds(paymentId, source);
      const { text: sentence, detail } = describeDifference(lang, source, difference);
      return { ...text.providerMismatch(paymentId, sentence), detail };
    }
    case "fraud_review":
      return text.fraudReview(details.paymentId, money, details.source);
    case "fraud_warning":
      return text.fraudWarning(details.paymentId, money, fraudReasonText(t, details.reason));
    case "capture_failed":
      if (details.hold === "unmade") return text.holdNotCaptured(money, details.reference);
      return (details.hold ? text.holdCaptureRefused : text.captureFailed)(money, details.source);
    case "dispute": {
      const { disputeId, status, source } = details;
      const reason = disputeReasonText(t, details.reason);
      if (status === "withheld") return text.orderWithheld(disputeId, money);
      if (status === "lost") return text.chargebackLost(disputeId, money, reason);
      const undecided = (status === "inquiry" ? text.inquiry : text.chargebackOpen)(disputeId, money, reason, source);
      return details.answered ? { ...undecided, advice: text.disputeAnswered } : undecided;
    }
    case "effect_failed":
      return text.effectFailed(lookUp(t.channel, details.channel) ?? details.channel);
    case "event_failed": {
      const phrases = [
        [failingId(details, "Page"), text.pageStuck],
        [failingId(details, "Refund"), text.refundStuck],
        [failingId(details, "Receipt"), t.closingCase.stuck],
        [failingId(details, "Hold"), text.holdStuck],
        [failingId(details, "Payment"), text.paymentNotBooked],
        [failingId(details, "Event"), text.eventNotBooked],
      ] as const;
      for (const [id, phrase] of phrases) if (id) return phrase(id, details.source);
      return text.otherNotBooked(details.reference, details.source);
    }
    case "missed_webhooks":
      return text.missedWebhooks(details.source, details.count);
    case "source_unreachable":
      return text.sourceUnreachable(details.source);
  }
}
