const ON_LOOPBACK = "Plain `http:` is accepted only on loopback.";
const READ_BUDGET =
  "How many reads a second one process may send to the provider: its [read budget](webhooks.md#the-read-budget).";

/** What each variable means, by the table that shows it. Defaults and upper limits come from the code. */
export const WORDING: Record<string, Record<string, string>> = {
  service: {
    TILLBOOK_MODE: "`test` or `live`. The database remembers the mode, and refuses the other.",
    TILLBOOK_SHOP:
      "The name that marks this shop's payments in a provider's metadata. The database remembers it, and [refuses another](../guides/renaming.md).",
    TILLBOOK_API_KEY: "The first admin key: 24 or more ASCII characters, without spaces.",
    TILLBOOK_DATABASE:
      "A SQLite file in a folder that exists, or a [`postgres://` URL](../guides/deploying.md#use-postgresql). `serve` creates and migrates the tables.",
    TILLBOOK_HOST: "The address to listen on. Use `0.0.0.0` in a container.",
    TILLBOOK_PORT:
      "The port to listen on. If this is not set and `PORT` is, tillbook uses `PORT`. With 0, `serve` picks a free port and prints it.",
    TILLBOOK_URL:
      "Where the [commands](commands.md) find the running server, with its base path if it has one. `serve` does not read it.",
    TILLBOOK_SWEEP_EVERY:
      "The time between sweeps, which [compare the books with each provider](webhooks.md#the-sweep).",
    TILLBOOK_REFUND_EXPIRY: "How long after its request a refund may still be sent.",
    TILLBOOK_TRUSTED_PROXIES:
      "The addresses and ranges whose `X-Forwarded-For` tillbook [believes](#who-counts-as-a-sender), such as `10.0.0.0/8,::1`.",
  },
  retention: {
    TILLBOOK_BODY_RETENTION:
      "How long the raw body of an event is kept. After that, a replay gets 410 `body_dropped`, and a repeat is still a `duplicate`.",
    TILLBOOK_FOREIGN_RETENTION:
      "How long the bodies of [other shops' events](../guides/erasure.md#events-that-are-not-this-shops) are kept. Without it, they are not kept at all.",
    TILLBOOK_RECEIPT_RETENTION:
      "How long [fiscal receipts](../guides/taking-payments.md#who-can-read-a-receipt) are kept.",
    TILLBOOK_JOURNAL: "A JSON Lines file that gets [a copy of each journal line](#the-journal-file).",
  },
  signed: {
    SIGNED_WEBHOOK_SECRET: "The secret that signs deliveries to `/webhooks/signed`.",
  },
  stripe: {
    STRIPE_WEBHOOK_SECRET: "The `whsec_…` secret of the endpoint `/webhooks/stripe`.",
    STRIPE_SECRET_KEY: "A secret or restricted key. tillbook does not start with a key of the other mode.",
    STRIPE_API_URL: `A stand-in for Stripe's API. ${ON_LOOPBACK}`,
    STRIPE_ORDER_KEY: "The metadata key under which your shop stores the order's id, or `client_reference_id`.",
    STRIPE_CUSTOMER_KEY:
      "The metadata key under which your shop stores its customer's id on a subscription or its Session, or `client_reference_id`.",
    STRIPE_READS_PER_SECOND: READ_BUDGET,
  },
  paypal: {
    PAYPAL_CLIENT_ID: "The client id of a REST app: a Sandbox app in test mode, and a Live app in live mode.",
    PAYPAL_CLIENT_SECRET: "That app's secret.",
    PAYPAL_WEBHOOK_ID: "The id of the app's webhook to `/webhooks/paypal`.",
    PAYPAL_API_URL: `A stand-in for PayPal's API. ${ON_LOOPBACK} In test mode, certificates may come from its origin.`,
    PAYPAL_ORDER_KEY: "`custom_id` or `invoice_id`, whichever holds your shop's own order id.",
    PAYPAL_CAPTURE: "Which approved orders tillbook captures: `own` for those that it created, or `all`.",
    PAYPAL_READS_PER_SECOND: READ_BUDGET,
  },
  yookassa: {
    YOOKASSA_SHOP_ID: "The shop's id at YooKassa.",
    YOOKASSA_SECRET_KEY:
      "The shop's secret key. tillbook does not start if it begins with the other mode's prefix, `test_` or `live_`.",
    YOOKASSA_ALLOWED_IPS: "Addresses and ranges. If it is set, notifications from anywhere else get 401.",
    YOOKASSA_API_URL: `A stand-in or a relay, ending in \`/v3\`. ${ON_LOOPBACK}`,
    YOOKASSA_ORDER_KEY: "The metadata key under which your shop stores the order's id.",
    YOOKASSA_READS_PER_SECOND: `${READ_BUDGET} Notifications that are not yet confirmed get as many again.`,
  },
  cloudpayments: {
    CLOUDPAYMENTS_PUBLIC_ID: "The site's Public ID.",
    CLOUDPAYMENTS_API_SECRET:
      "The site's API secret, which also signs notifications. If you give several, the first one calls the API.",
    CLOUDPAYMENTS_API_URL: `A stand-in or a relay. ${ON_LOOPBACK}`,
    CLOUDPAYMENTS_INN: "The seller's INN, as CloudKassir has it. Closing receipts need it.",
    CLOUDPAYMENTS_ORDER_KEY: "`InvoiceId`, or the key in `Data` under which your shop stores the order's id.",
    CLOUDPAYMENTS_READS_PER_SECOND: READ_BUDGET,
  },
  callback: {
    TILLBOOK_CALLBACK_URL: "Where every notice is posted, signed as Standard Webhooks.",
    TILLBOOK_CALLBACK_SECRET:
      "`whsec_` and then 16 or more bytes in base64. It is needed with either URL in this table, and refused without one.",
    TILLBOOK_POINTS_RATE: "The points that a customer earns for each major unit, by currency: `USD=1,RUB=0.05`.",
    TILLBOOK_POINTS_URL:
      "Your loyalty system, which is told of each change of points. Without it, only tillbook keeps them.",
  },
  staff: {
    TILLBOOK_SMTP_URL:
      "`smtp://user:password@host:587` for STARTTLS, or `smtps://…:465`. Percent-encode the password. A Worker refuses this setting.",
    TILLBOOK_EMAIL_FROM: "`till@shop.example`, or `Shop <till@shop.example>`.",
    TILLBOOK_EMAIL_TO: "Bare addresses, with commas between them.",
    TELEGRAM_BOT_TOKEN: "The bot's token, as BotFather gives it.",
    TELEGRAM_CHAT_ID: "A chat's number, or a channel's `@name`.",
    TELEGRAM_API_URL: `A stand-in, or your own Bot API server. ${ON_LOOPBACK}`,
  },
  console: {
    TILLBOOK_LANG: "`en` or `ru`. It is the language of staff messages, and the console's default.",
    TILLBOOK_TIMEZONE:
      "An IANA time zone, such as `Europe/Moscow`. Staff messages, the console and the statement's days use it.",
    TILLBOOK_ACCESS_TEAM:
      "Your team's name or domain, to sign in through [Cloudflare Access](../guides/staff.md#sign-in-with-cloudflare-access).",
    TILLBOOK_ACCESS_AUD: "The AUD tag of the Access application. Set both of these, or neither.",
    TILLBOOK_REQUIRE_SECOND_FACTOR:
      "With `true`, everybody who signs in with a password [must have a second factor](../guides/staff.md#require-a-second-factor), and users' own API keys are refused.",
    TILLBOOK_SECOND_FACTOR_KEY:
      "32 or more random characters. It [encrypts the second factors' secrets](../guides/staff.md#encrypt-the-secrets) in the database and its backups.",
  },
};
