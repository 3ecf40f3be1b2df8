export const closingReceiptPhrases = {
  closingStatus: {
    queued: "Waiting to be sent",
    unknown: "Sent, no answer yet",
    pending: "Being registered",
    succeeded: "Registered",
    failed: "Not registered",
  },
  closing: {
    title: "Closing receipts",
    replaced: "A later receipt stands in for it.",
    adopted: "The provider already had it, so it was not sent again.",
    retryHint: "Once the cause is put right. A new receipt is sent with the same goods.",
    retryUnconfirmedHint:
      "A new receipt is sent. Do this only if the provider's dashboard shows none, or the same goods get two.",
    notKept: "The receipt's contents are no longer kept. Ask whoever looks after the shop's site to send it anew.",
    nothingLeft: "This money has since been refunded, moved or set off by another receipt.",
    notSetUp: (source: string) => `tillbook is no longer set up to send closing receipts through ${source}.`,
    stillPending: "The provider may still register it, and the goods would then have two receipts.",
  },
  closingCause: {
    not_registered: "The cash register did not issue it.",
    not_made: "The provider has no such receipt.",
    exceeds_prepaid: "It was not sent, because the prepayment was refunded or moved first.",
    already_closed: "It was not sent, because the provider shows another receipt that sets this money off.",
  },
  closingCase: {
    refused: "The provider refused it.",
    failed: (money: string, why: string, source: string) => ({
      summary: `The closing receipt for ${money} was not registered. ${why}`,
      advice:
        `Find the cause in the dashboard of ${source} or at your online till, and send the receipt again. If its ` +
        "contents are wrong, the shop's site must send a corrected one. If it is not needed, or you have issued it " +
        "at the till yourself, resolve this case.",
    }),
    unknown: (money: string, source: string) => ({
      summary: `It is not known whether ${source} got the closing receipt for ${money}.`,
      advice:
        `Look for this order's receipt in the dashboard of ${source}. If it is there, resolve this case. If it is ` +
        "not, send the receipt again.",
    }),
    pending: (money: string, source: string) => ({
      summary: `The closing receipt for ${money} is still not registered after three days.`,
      advice: `Check that your online till works, and ask the support of ${source}. This case closes when the receipt is registered.`,
    }),
    stuck: (id: string, source: string) => ({
      summary: `Closing receipt ${id} through ${source} is stuck.`,
      advice:
        "Do not issue it by hand: tillbook keeps trying. If it lasts, pass the technical detail to whoever looks " +
        "after the shop's site.",
    }),
  },
};
