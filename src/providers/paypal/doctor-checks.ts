import * as z from "zod";
import type { Remark } from "../capabilities.js";
import { ALL_EVENTS_SUBSCRIBED, type CheckContext, redactedUrlSchema } from "../doctor-checks.js";
import type { PayPalApi } from "./api-client.js";
import { EVENT_TYPES, HOLD_EVENT_TYPES } from "./parse-webhook.js";

/** PayPal's pages give this event two names, and either will do. */
const DECLINES: readonly string[] = ["PAYMENT.CAPTURE.DECLINED", "PAYMENT.CAPTURE.DENIED"];

const webhookSchema = z.object({
  id: z.string(),
  url: redactedUrlSchema,
  event_types: z.array(z.object({ name: z.string() })),
});

export async function checkKey({ api, mode }: CheckContext<PayPalApi>): Promise<Remark> {
  try {
    await api.renewToken();
    return { level: "ok", summary: `PayPal accepts the client id and secret, in ${mode} mode.` };
  } catch (error) {
    if (!api.rest.refused(error, 401)) throw error;
    const advice = `Copy both from a ${mode === "live" ? "Live" : "Sandbox"} app in PayPal's Developer Dashboard.`;
    return { level: "error", summary: error.message, advice };
  }
}

export async function checkWebhook({
  api,
  path,
  webhookId,
}: CheckContext<PayPalApi> & { webhookId: string }): Promise<Record<string, Remark>> {
  const webhook = await api.find(webhookSchema, "/v1/notifications/webhooks", webhookId);
  if (!webhook) {
    const summary = "The app has no webhook with this id, so every delivery is refused.";
    const advice = `Add a webhook whose URL ends in ${path} to this app, and set its Webhook ID.`;
    return { webhook_endpoint: { level: "error", summary, advice } };
  }
  const summary = `The webhook goes to ${webhook.url}.`;
  const endpoint: Remark = webhook.url.endsWith(path)
    ? { level: "ok", summary }
    : { level: "warning", summary, advice: `Unless that leads to tillbook, change it to a URL that ends in ${path}.` };
  return { webhook_endpoint: endpoint, webhook_events: checkEvents(webhook.event_types.map(({ name }) => name)) };
}

function checkEvents(names: string[]): Remark {
  const covered = (type: string): boolean =>
    names.some((name) => name === "*" || name === type || (DECLINES.includes(name) && DECLINES.includes(type)));
  const missing = [...EVENT_TYPES, ...HOLD_EVENT_TYPES].filter((type) => !covered(type));
  if (missing.length === 0) return ALL_EVENTS_SUBSCRIBED;
  const summary = `The webhook does not get ${missing.join(", ")}.`;
  const advice = "Add these events to the webhook in PayPal's Developer Dashboard.";
  if (EVENT_TYPES.every(covered)) return { level: "warning", summary, advice: `${advice} Only holds need them.` };
  return { level: "error", summary, advice };
}
