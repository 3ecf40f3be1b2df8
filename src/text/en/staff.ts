export const staffPhrases = {
  staff: {
    testMode: "[TEST]",
    digest: (count: number) => `Digest of ${count} notices`,
    more: (count: number) => `…and ${count} more.`,
    whereToLook: "The console has the details, under Cases, Refunds and Orders.",
    disputePage: "The provider's page",
    heldUntil: "The hold lapses",
    testTitle: "Test message",
    testText: "This channel works. No payment is concerned, and there is nothing to do.",
  },
  staffTitle: {
    "payment.expiring": "A hold is about to lapse",
    "refund.awaiting_approval": "Refund awaiting approval",
    "refund.refused": "Refund refused",
    "refund.succeeded": "Refund succeeded",
    "refund.failed": "Refund failed",
    "dispute.opened": "An inquiry has become a chargeback",
    "dispute.due": "A dispute needs your answer",
    "dispute.won": "Dispute won",
    "dispute.lost": "Dispute lost",
    "dispute.withdrawn": "Dispute closed without a decision",
  },
  staffAdvice: {
    "payment.expiring":
      "Capture it on the order's page before then, or release it. Once it has lapsed, the customer must pay again.",
    "refund.awaiting_approval":
      "Nothing has been sent. Someone other than the requester must approve it, or it can be cancelled.",
    "refund.refused": "Nothing has been sent. If the refund is still owed, request a new one.",
    "dispute.opened":
      "The money is now held. Answer on the provider's page, even if you answered the inquiry. Do not refund the payment.",
    "dispute.due":
      "Send your evidence on the provider's page, or accept the dispute there. Without an answer it is usually lost.",
    "dispute.won": "Nothing. The shop keeps this money.",
    "dispute.lost": "The customer has this money back, so do not refund it. If the order has not shipped, stop it.",
    "dispute.withdrawn": "Check on the order's page where the money is now.",
  },
  staffReason: {
    authority_revoked: "the right to make it was withdrawn",
    payment_moved: "its payment has moved to another order",
    restored: "the books were restored from a backup, so check that it is still wanted",
    expired: "the request expired",
    disputed: "a chargeback is open",
    exceeds_refundable: "it is more than is left to refund",
  },
};
