/** The providers' codes in words. Keys are in lower case, and a code that several providers use is listed once. */
export const caseReasonPhrases = {
  fraudReason: {
    other: "no particular reason was given",
    card_never_received: "the card never reached its owner",
    fraudulent_card_application: "the card was obtained by fraud",
    made_with_counterfeit_card: "the card is counterfeit",
    made_with_lost_card: "the card was lost",
    made_with_stolen_card: "the card was stolen",
    unauthorized_use_of_card: "the card was used without its owner's consent",
  },
  refundFailure: {
    disputed: "The customer has disputed the payment.",
    canceled: "It was cancelled at the provider.",
    rejected_by_payee: "The customer's bank refused it.",
    rejected_by_timeout: "The customer's bank did not answer in time.",
    account_closed: "The customer's account is closed or locked.",
    payee_account_restricted: "The provider has restricted the shop's account.",
    refund_time_limit_exceeded: "The payment is too old for the provider to refund.",
    refund_not_allowed: "The provider does not allow a refund of this payment.",
    partial_refund_not_allowed: "The provider refunds this payment only in full.",
    max_number_of_refunds_exceeded: "The provider allows no more refunds of this payment.",
    refund_amount_exceeded: "The provider has less left to refund.",
    other: "The provider refused it.",
  },
  difference: {
    differs: (what: string, source: string, seen: string, stored: string) =>
      `${source} gives ${what} as ${seen}, but the books have ${stored}.`,
    differsSomehow: (what: string, source: string) => `${source} and the books differ on ${what}.`,
    nothing: "nothing",
    tooLarge: (source: string) => `${source} gives an amount that is too large to be booked.`,
    sharedPayment: (part: string) => `only ${part} of it has gone to this order's invoice, and the rest elsewhere`,
    refundMissing: (source: string, id: string) => `the books have refund ${id}, and ${source} does not.`,
    refundWithoutPayment: (source: string, money: string) =>
      `${source} reports a refund of ${money}, but the payment never came.`,
    refundedTwice: (source: string, id: string) => `${source} has made refund ${id} twice.`,
    madeAfterAll: (source: string, id: string) =>
      `${source} has made refund ${id}, which had been given up. The customer may have been refunded twice.`,
    overRefunded: (source: string, refunded: string, paid: string) =>
      `${source} reports refunds of ${refunded} for a payment of ${paid}.`,
  },
  differenceIn: {
    amount: () => "the amount",
    fee: () => "the fee",
    currency: () => "the currency",
    status: () => "the status",
    mode: () => "the mode",
    order: () => "the order",
    checkoutOrder: () => "the order of its payment page",
    refunded: () => "the sum refunded",
    refundAmount: (id: string) => `the amount of refund ${id}`,
    refundCurrency: (id: string) => (id ? `the currency of refund ${id}` : "the currency of a refund"),
    refundPayment: (id: string) => `the payment of refund ${id}`,
    refundOrder: (id: string) => `the order of refund ${id}`,
    refundNumber: (id: string) => `the number of refund ${id}`,
    refundRequest: (id: string) => `the request for refund ${id}`,
    disputeCurrency: (id: string) => `the currency of dispute ${id}`,
    other: () => "one of its details",
  },
  modeName: {
    test: "test",
    live: "live",
  },
};
