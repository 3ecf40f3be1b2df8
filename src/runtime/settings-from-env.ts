import { SettingsError } from "../base/errors.js";
import { systemHost } from "../base/host.js";
import { readOptions, type TillbookOptions } from "../options.js";
import { cloudpayments } from "../providers/cloudpayments/index.js";
import { paypal } from "../providers/paypal/index.js";
import type { Provider } from "../providers/provider.js";
import { signed } from "../providers/signed/index.js";
import { stripe } from "../providers/stripe/index.js";
import { yookassa } from "../providers/yookassa/index.js";
import { accountsOf, sourceName, variableOf } from "./account-suffixes.js";
import { type Address, type Env, optional, portVariable, readAddress, required } from "./read-env.js";

/** From the name of a library option to the variable that sets it. */
type Variables = Readonly<Record<string, string>>;

export const REQUIRED = { mode: "TILLBOOK_MODE", shop: "TILLBOOK_SHOP", apiKey: "TILLBOOK_API_KEY" } as const;
export const OPTIONAL = {
  refundExpiry: "TILLBOOK_REFUND_EXPIRY",
  callbackUrl: "TILLBOOK_CALLBACK_URL",
  callbackSecret: "TILLBOOK_CALLBACK_SECRET",
  pointsRate: "TILLBOOK_POINTS_RATE",
  pointsUrl: "TILLBOOK_POINTS_URL",
  emailFrom: "TILLBOOK_EMAIL_FROM",
  emailTo: "TILLBOOK_EMAIL_TO",
  telegramBotToken: "TELEGRAM_BOT_TOKEN",
  telegramChatId: "TELEGRAM_CHAT_ID",
  telegramApiUrl: "TELEGRAM_API_URL",
  lang: "TILLBOOK_LANG",
  timezone: "TILLBOOK_TIMEZONE",
  sweepEvery: "TILLBOOK_SWEEP_EVERY",
  trustedProxies: "TILLBOOK_TRUSTED_PROXIES",
  accessTeam: "TILLBOOK_ACCESS_TEAM",
  accessAud: "TILLBOOK_ACCESS_AUD",
  requireSecondFactor: "TILLBOOK_REQUIRE_SECOND_FACTOR",
  secondFactorKey: "TILLBOOK_SECOND_FACTOR_KEY",
  bodyRetention: "TILLBOOK_BODY_RETENTION",
  foreignRetention: "TILLBOOK_FOREIGN_RETENTION",
  receiptRetention: "TILLBOOK_RECEIPT_RETENTION",
} as const;
/** What the runtime opens itself, by the option that its errors name. */
export const RESOURCES = {
  mailer: "TILLBOOK_SMTP_URL",
  store: "TILLBOOK_DATABASE",
  journal: "TILLBOOK_JOURNAL",
  host: "TILLBOOK_HOST",
} as const;

export const SOURCES = {
  signed: source(signed, { webhookSecret: "SIGNED_WEBHOOK_SECRET" }),
  stripe: source(stripe, {
    webhookSecret: "STRIPE_WEBHOOK_SECRET",
    secretKey: "STRIPE_SECRET_KEY",
    apiUrl: "STRIPE_API_URL",
    orderKey: "STRIPE_ORDER_KEY",
    customerKey: "STRIPE_CUSTOMER_KEY",
    readsPerSecond: "STRIPE_READS_PER_SECOND",
  }),
  yookassa: source(yookassa, {
    shopId: "YOOKASSA_SHOP_ID",
    secretKey: "YOOKASSA_SECRET_KEY",
    apiUrl: "YOOKASSA_API_URL",
    orderKey: "YOOKASSA_ORDER_KEY",
    allowedIps: "YOOKASSA_ALLOWED_IPS",
    readsPerSecond: "YOOKASSA_READS_PER_SECOND",
  }),
  cloudpayments: source(cloudpayments, {
    publicId: "CLOUDPAYMENTS_PUBLIC_ID",
    apiSecret: "CLOUDPAYMENTS_API_SECRET",
    apiUrl: "CLOUDPAYMENTS_API_URL",
    orderKey: "CLOUDPAYMENTS_ORDER_KEY",
    inn: "CLOUDPAYMENTS_INN",
    readsPerSecond: "CLOUDPAYMENTS_READS_PER_SECOND",
  }),
  paypal: source(paypal, {
    clientId: "PAYPAL_CLIENT_ID",
    clientSecret: "PAYPAL_CLIENT_SECRET",
    webhookId: "PAYPAL_WEBHOOK_ID",
    apiUrl: "PAYPAL_API_URL",
    orderKey: "PAYPAL_ORDER_KEY",
    capture: "PAYPAL_CAPTURE",
    readsPerSecond: "PAYPAL_READS_PER_SECOND",
  }),
};

export interface ServiceSettings {
  /** Checked already, so that nothing is opened or created for a start that would be refused. */
  options: Omit<TillbookOptions, "store" | "journal">;
  database: string;
  /** The path of the journal's copy. */
  journal: string | undefined;
  address: Address;
}

/** The options that each runtime makes in its own way. */
export type RuntimeOptions = Pick<TillbookOptions, "mailer" | "callbackFetch">;

/** Throws a `SettingsError`, which each runtime passes through `withVariableName`. It never quotes a value. */
export function readSettingsWith(env: Env, runtime: RuntimeOptions): ServiceSettings {
  const given = { ...readAll(env, REQUIRED, required), ...readAll(env, OPTIONAL, optional) };
  const sources = Object.entries(SOURCES).flatMap(([name, { variables, provider }]) =>
    accountsOf(env, Object.values(variables)).map((account) => [sourceName(name, account), provider(env, account)]),
  );
  // Still only text: it is the library's own check that makes the type true.
  const options = { ...given, ...runtime, sources: Object.fromEntries(sources) } as ServiceSettings["options"];
  readOptions(options, systemHost);
  return { options, database: readDatabase(env), journal: optional(env, RESOURCES.journal), address: readAddress(env) };
}

export function readDatabase(env: Env): string {
  return optional(env, RESOURCES.store) ?? "tillbook.db";
}

/** Rewords the library's complaint about an option as one about its variable. Other errors pass unchanged. */
export function withVariableName(error: unknown, env: Env): unknown {
  if (!(error instanceof SettingsError)) return error;
  const [group, name = "", option = ""] = error.option.split(".");
  const sources: Record<string, { variables: Variables }> = SOURCES;
  const own: Variables = { ...REQUIRED, ...OPTIONAL, ...RESOURCES, port: portVariable(env) };
  const [provider = "", account] = name.split("-");
  const shared = sources[provider]?.variables[option];
  const variable = group === "sources" ? shared && variableOf(shared, account) : own[error.option];
  return variable ? new SettingsError(variable, error.problem) : error;
}

interface SourceSettings<Options> {
  variables: Readonly<Record<keyof Options, string>>;
  options(env: Env, account?: string): Options;
  provider(env: Env, account?: string): Provider;
}

function source<Options>(
  make: (options: Options) => Provider,
  variables: Record<keyof Options, string>,
): SourceSettings<Options> {
  // The provider knows which of its options it needs, and says which is missing.
  const options = (env: Env, account?: string): Options =>
    readAll(env, variables, (_, name) => optional(env, variableOf(name, account))) as Options;
  return { variables, options, provider: (env, account) => make(options(env, account)) };
}

function readAll(env: Env, variables: Variables, read: typeof optional): Record<string, string | undefined> {
  return Object.fromEntries(Object.entries(variables).map(([option, name]) => [option, read(env, name)]));
}
