import { caseReasonPhrases } from "./case-reasons.js";

const notBooked = (prefix: string) => (id: string, source: string) => ({
  summary: `${prefix}${id} from ${source} could not be booked.`,
  advice:
    "Money may be missing from the books. Look the payment up at the provider, and try again from here. If that " +
    "does not help, pass the technical detail to whoever looks after the shop's site.",
});
const received = (money: string, due: string) => `Received ${money} for an order of ${due}.`;
const receiptFailed = (what: string) => (id: string, money: string, source: string) => ({
  summary: `The fiscal receipt for ${what} ${id} of ${money} was not registered.`,
  advice:
    `The money has moved and is booked, so do not repeat it. Find the cause in the dashboard of ${source} ` +
    "or at your online till, and issue the receipt there. Then check with the provider. If it still does not " +
    "report the receipt, resolve this case.",
});
const stillOwed = "The customer is still owed this money, unless a later refund has made up for it.";
const notRefunded = (refundId: string, money: string, why: string) =>
  `Refund ${refundId} of ${money} did not reach the customer. ${why}`;
const chargeback = (disputeId: string, money: string, reason: string) =>
  `Chargeback ${disputeId} over ${money}. ${reason}.`;

export const caseTextPhrases = {
  ...caseReasonPhrases,
  refundAdvice: {
    again: `${stillOwed} Tell them, and refund again. If you pay them another way, resolve this case with a note.`,
    anotherWay: `${stillOwed} Another refund of this payment is likely to fail too. Agree another way to pay them, such as a bank transfer, and then resolve this case with a note.`,
    anotherAmount: `${stillOwed} The same amount would be refused again. Refund an amount that the provider takes, or pay them another way and resolve this case with a note.`,
    mendFirst: `${stillOwed} First put the shop's account at the provider right, and then refund again. If you pay them another way, resolve this case with a note.`,
    mayBePaid:
      "The customer may have this money already. Look at the payment in the provider's dashboard before you pay anything more. If nothing is owed, resolve this case with a note.",
    askWhy:
      "Find out why it was stopped. If the customer is still owed this money, refund again. If not, resolve this case with a note.",
    otherOrder:
      "If the customer is still owed this money, refund it from the order that now has the payment. Then resolve this case with a note.",
  },
  caseText: {
    underpaid: (money: string, due: string) => ({
      summary: received(money, due),
      advice:
        "The order will not ship as it is. Ask the customer for the rest, and record it if it comes in cash or by " +
        "transfer. Or accept what was paid, or give it back.",
    }),
    dueUnknown: (money: string) => ({
      summary: `Received ${money}, but the provider has not said how much the customer was asked to pay.`,
      advice:
        "The order will not ship as it is. Check with the provider. If the order was not paid on its payment " +
        "page, set its price yourself.",
    }),
    overpaid: (money: string, due: string) => ({
      summary: received(money, due),
      advice:
        "The customer has paid too much, or twice. Refund the excess. If a payment was meant for another order, " +
        "move it there.",
    }),
    currencyMismatch: (money: string, due: string, currency: string) => ({
      summary: received(money, due),
      advice:
        "Money in another currency does not count towards the order. Refund it and ask the customer to pay in " +
        `${currency}. If it was meant for another order, move it there.`,
    }),
    invoicePaidOutside: (id: string, money: string, source: string) => ({
      summary: `Invoice ${id} for ${money} was marked as paid outside ${source}.`,
      advice: "The order has not shipped. Find the money in the bank or the till, and then record the payment.",
    }),
    invoiceWithoutMoney: (id: string, money: string, source: string) => ({
      summary: `Invoice ${id} is paid at ${source} without any money, and the order still lacks ${money}.`,
      advice:
        "A trial, a discount or the customer's credit has covered it. Accept the order if it should ship, or cancel it.",
    }),
    invoicePaidByOther: (id: string, money: string, source: string) => ({
      summary: `Invoice ${id} for ${money} is paid at ${source}, but its payment is not in this order.`,
      advice:
        "One payment may have covered several invoices, and is then booked whole to the first of their orders. " +
        "If so, accept this order. Do not record a payment, or the money would be counted twice.",
    }),
    paidAfterCancel: (money: string) => ({
      summary: `Holding ${money} for a cancelled order.`,
      advice:
        "Refund the customer, or move the payment to the order that replaced this one. If you deliver this order " +
        "by hand, resolve the case with a note.",
    }),
    unmatchedPayment: (paymentId: string, money: string, source: string) => ({
      summary: `Payment ${paymentId} of ${money} names an order that the shop has not created.`,
      advice:
        "If the order's number was mistyped, move the payment to the right order. If the order is missing, create " +
        `it. If nothing was ordered, refund the payment in the dashboard of ${source}.`,
    }),
    wrongMode: (source: string, seen: string) => ({
      summary: `${source} is reporting payments in ${seen} mode, and this shop works in the other mode.`,
      advice:
        "Nothing was booked. Ask whoever looks after the shop's site to correct the address that the provider " +
        "reports to, and then resolve this case.",
    }),
    badSignature: (source: string) => ({
      summary: `Messages that claim to be from ${source} keep failing the signature check, and none is getting through.`,
      advice:
        "Payments may be missing or late. Ask whoever looks after the shop's site to check that it has the " +
        "provider's present signing secret. If it has, the messages are forged and did no harm. This case closes " +
        "when a genuine message is accepted.",
    }),
    staleSignature: (source: string) => ({
      summary: `Messages from ${source} keep being refused because their time is wrong, and none is getting through.`,
      advice:
        "Payments may be missing or late. Ask whoever looks after the shop's site to check the server's clock. " +
        "This case closes when a message is accepted.",
    }),
    refundUnknown: (refundId: string, money: string, source: string) => ({
      summary: `Refund ${refundId} of ${money} was sent, and ${source} has not confirmed it.`,
      advice:
        "Do not refund again: the money may have left. tillbook keeps checking. Once it is certain that the " +
        "provider will never make this refund, you can abandon it and make a new one.",
    }),
    refundFailed: notRefunded,
    refundDisputed: (refundId: string, money: string, why: string, source: string) => ({
      summary: notRefunded(refundId, money, why),
      advice:
        "Do not refund again: the customer could be paid twice. Accept or challenge the dispute in the dashboard " +
        `of ${source}. If the customer gets the money that way, resolve this case. The refund is still owed only ` +
        "if the dispute ends in your favour.",
    }),
    refundReturned: (refundId: string, money: string, source: string) => ({
      summary: `Refund ${refundId} of ${money} had succeeded, and has come back to ${source}.`,
      advice:
        "Do not refund again: the amount stays reserved, and the provider tries again once it has the right bank " +
        "details. Ask the customer to answer the provider's email. This case closes when the refund succeeds or fails.",
    }),
    paymentReceiptFailed: receiptFailed("payment"),
    refundReceiptFailed: receiptFailed("refund"),
    unlistedRefunds: (paymentId: string, source: string) => ({
      summary: `Money of payment ${paymentId} may have gone back, and ${source} does not list its refunds yet.`,
      advice:
        "The order is held until they are known, and tillbook keeps checking. Look at the payment in the " +
        "provider's dashboard before you deliver by hand or refund.",
    }),
    providerMismatch: (paymentId: string, difference: string) => ({
      summary: `Payment ${paymentId}: ${difference}`,
      advice:
        "Compare the payment in the provider's dashboard with the order. If somebody edited it there, change it " +
        "back and check with the provider again. An order that is in review ships once the two agree, or when you " +
        "accept it. Refunds of the payment wait while this case is open.",
    }),
    fraudReview: (paymentId: string, money: string, source: string) => ({
      summary: `Payment ${paymentId} of ${money} is under fraud review at ${source}.`,
      advice:
        `Approve the payment in the dashboard of ${source}, and an order that is in review ships by itself. If you ` +
        "trust the payment, you can also accept the order here. If you do not, refund it.",
    }),
    fraudWarning: (paymentId: string, money: string, reason: string) => ({
      summary: `The customer's bank reports payment ${paymentId} of ${money} as fraud: ${reason}.`,
      advice:
        "No money has moved, and this warning does not hold the order, but a chargeback often follows. Stop the " +
        "delivery if you can, and consider a refund. If you trust the payment, resolve this case.",
    }),
    captureFailed: (money: string, source: string) => ({
      summary: `The customer approved ${money}, and ${source} refused to take it.`,
      advice:
        "The customer has not been charged, and may think that they have paid. Ask them to pay again, and record " +
        "the payment if it comes in cash or by transfer. If they no longer want the order, cancel it.",
    }),
    holdCaptureRefused: (money: string, source: string) => ({
      summary: `${source} refused to capture ${money} of a hold.`,
      advice:
        "The customer has not been charged, so do not ship. If the order's page still shows the hold, remove the " +
        "cause and capture it again. Otherwise ask the customer to pay again, or cancel the order.",
    }),
    holdNotCaptured: (money: string, payment: string) => ({
      summary: `A capture of ${money} from hold ${payment} was asked for, and was not made.`,
      advice:
        "The customer has not been charged, so do not ship. If the order is still wanted, capture the hold again " +
        "on the order's page before it lapses. Otherwise release it.",
    }),
    holdStuck: (payment: string, source: string) => ({
      summary: `The capture or release of hold ${payment} through ${source} is stuck.`,
      advice:
        "tillbook keeps trying, and cannot take the money twice. If the hold is about to lapse, capture it in the " +
        "provider's dashboard. If this lasts, pass the technical detail to whoever looks after the shop's site.",
    }),
    inquiry: (disputeId: string, money: string, reason: string, source: string) => ({
      summary: `Inquiry ${disputeId} over ${money}. ${reason}.`,
      advice: `No money has moved yet. Answer in the dashboard of ${source}, or refund, before it becomes a chargeback.`,
    }),
    chargebackOpen: (disputeId: string, money: string, reason: string, source: string) => ({
      summary: chargeback(disputeId, money, reason),
      advice:
        `The bank has taken the money back. Submit evidence or accept it in the dashboard of ${source} before ` +
        "its deadline. Do not refund as well.",
    }),
    disputeAnswered: "The provider needs nothing more from the shop. This case closes when the dispute is decided.",
    chargebackLost: (disputeId: string, money: string, reason: string) => ({
      summary: chargeback(disputeId, money, reason),
      advice:
        "The bank has taken the money back for good. Stop the delivery if you can, or ask the customer to pay " +
        "again. Then resolve this case with a note.",
    }),
    orderWithheld: (disputeId: string, money: string) => ({
      summary: `Holding ${money} for an order that lost chargeback ${disputeId}.`,
      advice: "The order will not ship by itself. Deliver it by hand and resolve this case, or refund the customer.",
    }),
    effectFailed: (channel: string) => ({
      summary: `Notices are not getting through: ${channel}.`,
      advice:
        "The money is booked and no notice is lost, but paid orders may not be shipping. Tell whoever looks after " +
        "the shop's site. tillbook keeps trying for three days. Send the notices again once it is mended, or mark " +
        "them as dealt with if you have done their work by hand.",
    }),
    pageStuck: (page: string, source: string) => ({
      summary: `Payment page ${page} at ${source} cannot be closed.`,
      advice:
        "The customer can still pay there, though the order no longer asks for that. tillbook keeps trying. Close " +
        "the page in the provider's dashboard, or pass the technical detail to whoever looks after the shop's site.",
    }),
    refundStuck: (refund: string, source: string) => ({
      summary: `Refund ${refund} through ${source} is stuck.`,
      advice:
        "Do not refund again: the amount stays reserved, and tillbook keeps trying. If it lasts, pass the " +
        "technical detail to whoever looks after the shop's site.",
    }),
    paymentNotBooked: notBooked("Payment "),
    eventNotBooked: notBooked("Event "),
    otherNotBooked: notBooked(""),
    missedWebhooks: (source: string, count: number) => ({
      summary: `A regular check found changes at ${source} that it had not reported (${count}).`,
      advice:
        "They are being booked now, but late. Ask whoever looks after the shop's site to check that the provider " +
        "still reports to it. Once a report has come again, check with the provider, and this case closes.",
    }),
    sourceUnreachable: (source: string) => ({
      summary: `tillbook cannot get answers from ${source}.`,
      advice:
        "Payments may be booked late and refunds may wait, but tillbook keeps trying. See whether the provider " +
        "has announced an outage. If not, pass the technical detail to whoever looks after the shop's site. This " +
        "case closes when the provider answers.",
    }),
  },
};
