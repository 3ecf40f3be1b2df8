import type Stripe from "stripe";
import * as z from "zod";
import type { Remark } from "../capabilities.js";
import { ALL_EVENTS_SUBSCRIBED, type CheckContext, redactedUrlSchema } from "../doctor-checks.js";
import type { StripeApi } from "./api-client.js";
import { permissionIn } from "./api-keys.js";
import { BILLING_EVENT_TYPES } from "./billing/event-types.js";
import { EVENT_TYPES, MONEY_EVENT_TYPES, PAYMENT_EVENT_TYPES } from "./event-types.js";
import { modeOf } from "./normalize.js";

const probeSchema = z.object({ data: z.array(z.object({ livemode: z.boolean() })) });
const endpointSchema = z.object({
  url: redactedUrlSchema,
  status: z.string(),
  enabled_events: z.array(z.string()),
});
type Endpoint = z.output<typeof endpointSchema>;

/** `billing` says whether the shop has invoices or subscriptions. Only then is it a problem to lack what they need. */
type Context = CheckContext<StripeApi> & { billing: boolean };

const BILLING_PROBES: Record<string, (sdk: Stripe) => Promise<unknown>> = {
  Invoices: (sdk) => sdk.invoices.list({ limit: 1 }),
  Subscriptions: (sdk) => sdk.subscriptions.list({ limit: 1 }),
};

function grantAdvice(resource: string, refusal: Error): string {
  const permission = permissionIn(refusal.message);
  return `Give the restricted key Read on ${resource}${permission ? ` (${permission})` : ""}`;
}

export async function checkKey({ api, mode }: CheckContext<StripeApi>): Promise<Remark> {
  try {
    const { data } = await api.call(probeSchema, (sdk) => sdk.paymentIntents.list({ limit: 1 }));
    if (data.every((intent) => modeOf(intent) === mode))
      return await checkReviews(api, `Stripe accepts the key, in ${mode} mode.`);
    return {
      level: "error",
      summary: `The key reads payments that are not ${mode} ones.`,
      advice: `Use a ${mode} key.`,
    };
  } catch (error) {
    if (!api.rest.refused(error, 401, 403)) throw error;
    const advice =
      error.status === 401
        ? "The key is wrong, expired or revoked. Set a current one from Stripe's Dashboard."
        : `${grantAdvice("PaymentIntents", error)}.`;
    return { level: "error", summary: error.message, advice };
  }
}

async function checkReviews(api: StripeApi, accepted: string): Promise<Remark> {
  try {
    await api.call(probeSchema, (sdk) => sdk.reviews.list({ limit: 1 }));
    return { level: "ok", summary: accepted };
  } catch (error) {
    if (!api.rest.refused(error, 403)) throw error;
    return {
      level: "warning",
      summary: `${accepted} It may not read Radar's reviews.`,
      advice: `${grantAdvice("Reviews", error)}. Until then tillbook learns from events that a review has closed.`,
    };
  }
}

export async function checkAccount(context: Context): Promise<Record<string, Remark>> {
  return { ...(await checkWebhook(context)), ...(await checkBillingPermissions(context)) };
}

async function checkBillingPermissions({ api, billing }: Context): Promise<Record<string, Remark>> {
  const grants: string[] = [];
  for (const [resource, probe] of Object.entries(BILLING_PROBES)) {
    try {
      await api.call(probeSchema, probe);
    } catch (error) {
      if (api.rest.refused(error, 403)) grants.push(`${grantAdvice(resource, error)}.`);
      else if (billing) throw error;
    }
  }
  if (grants.length === 0) return {};
  const summary = "The key cannot follow invoices and subscriptions";
  const advice = grants.join(" ");
  return {
    provider_billing: billing
      ? { level: "error", summary: `${summary}.`, advice: `${advice} Then run \`tillbook reconcile\`.` }
      : { level: "ok", summary: `${summary}, which matters only if you mark some. For that: ${advice}` },
  };
}

async function checkWebhook(context: Context): Promise<Record<string, Remark>> {
  const { api } = context;
  try {
    const endpoints = await api.all(endpointSchema, (sdk, page) => sdk.webhookEndpoints.list(page));
    return checkEndpoints(endpoints, context);
  } catch (error) {
    if (!api.rest.refused(error, 403)) throw error;
    const summary = "The key may not list webhook endpoints, so their state and events were not checked.";
    const advice = `${grantAdvice("Webhook Endpoints", error)}, or check the endpoint in Stripe's Dashboard.`;
    return { webhook_endpoint: { level: "warning", summary, advice } };
  }
}

/** Stripe does not say which endpoint has our secret, so those whose URL ends as ours does are taken for ours. */
function checkEndpoints(all: Endpoint[], { mode, path, billing }: Context): Record<string, Remark> {
  if (all.length === 0) {
    // In test mode `stripe listen` delivers without an endpoint.
    const level = mode === "live" ? "error" : "warning";
    const advice = `Add one in Stripe's Dashboard, with a URL that ends in ${path}.`;
    return { webhook_endpoint: { level, summary: "The account has no webhook endpoint.", advice } };
  }
  const named = all.filter(({ url }) => url.endsWith(path));
  // A shop that uses the library may receive under any path.
  const candidates = named.length > 0 ? named : all;
  const enabled = candidates.filter(({ status }) => status === "enabled");
  const disabled = candidates.filter((endpoint) => !enabled.includes(endpoint));
  const switchedOff = {
    summary: `Disabled: ${urls(disabled)}.`,
    advice: "Enable this shop's endpoint in Stripe's Dashboard, then run `tillbook reconcile` for what it missed.",
  };
  if (enabled.length === 0) return { webhook_endpoint: { level: "error", ...switchedOff } };
  let state: Remark = { level: "ok", summary: `Enabled: ${urls(enabled)}.` };
  if (named.length === 0) {
    const summary = `No endpoint's URL ends in ${path}. Enabled: ${urls(enabled)}.`;
    state = { level: "warning", summary, advice: "Unless one of these leads to tillbook, add an endpoint that does." };
  } else if (disabled.length > 0) {
    state = { level: "warning", ...switchedOff };
  }
  return { webhook_endpoint: state, webhook_events: checkEvents(enabled, billing) };
}

function checkEvents(endpoints: Endpoint[], billing: boolean): Remark {
  const lacking = ({ enabled_events: events }: Endpoint, types: readonly string[]): string[] =>
    events.includes("*") ? [] : types.filter((type) => !events.includes(type));
  const gaps = endpoints.flatMap((endpoint) => {
    const missing = lacking(endpoint, billing ? EVENT_TYPES : PAYMENT_EVENT_TYPES);
    return missing.length > 0 ? `${endpoint.url} does not get ${missing.join(", ")}.` : [];
  });
  if (gaps.length === 0) {
    const unused = [...new Set(endpoints.flatMap((endpoint) => lacking(endpoint, BILLING_EVENT_TYPES)))];
    const note = unused.length > 0 ? ` Invoices and subscriptions would also need ${unused.join(", ")}.` : "";
    return { ...ALL_EVENTS_SUBSCRIBED, summary: ALL_EVENTS_SUBSCRIBED.summary + note };
  }
  const vital = billing ? [...MONEY_EVENT_TYPES, "invoice.paid"] : MONEY_EVENT_TYPES;
  return {
    level: endpoints.every((endpoint) => lacking(endpoint, vital).length > 0) ? "error" : "warning",
    summary: gaps.join(" "),
    advice: "Add these events to this shop's endpoint. Until then only the sweep finds such changes.",
  };
}

function urls(endpoints: Endpoint[]): string {
  return endpoints.map(({ url }) => url).join(", ");
}
