import { SettingsError } from "../base/errors.js";
import type { Host } from "../base/host.js";
import { POINTS_RATE, type PointsRates } from "../books/points.js";
import { currencySchema } from "../money/money.js";
import type { Routes } from "../outbox/routes.js";
import type { Channel } from "./channel.js";
import { callbackChannel, pointsChannel } from "./posts.js";

export interface ChannelOptions {
  /** Where every notice is posted. */
  callbackUrl?: string;
  /** Signs the callback and the points calls, as Standard Webhooks: `whsec_` and base64. */
  callbackSecret?: string;
  /** Replaces `fetch` for the callback, for example by a Worker's service binding. */
  callbackFetch?: Host["fetch"];
  /** Points for each major unit: `USD=1,RUB=0.05`, or `{ USD: 1 }`. */
  pointsRate?: string | Record<string, number | string>;
  /** The shop's loyalty system. Without it, points are only kept here. */
  pointsUrl?: string;
}

/** The channels that the options turn on, but for the handlers. */
export interface ChannelSetup {
  channels: Channel[];
  routes: Routes;
  pointsRates: PointsRates;
}

export function setUpChannels(options: ChannelOptions, host: Host): ChannelSetup {
  const { callbackUrl, callbackFetch, pointsUrl, pointsRate } = options;
  const secret = options.callbackSecret?.trim();
  const channels: Channel[] = [];
  if (callbackUrl !== undefined)
    channels.push(callbackChannel(host, { url: callbackUrl, fetch: callbackFetch }, secret));
  if (pointsUrl !== undefined) channels.push(pointsChannel(host, { url: pointsUrl }, secret));
  if (secret !== undefined && channels.length === 0) throw new SettingsError("callbackUrl", "is missing");

  const routes: Routes = Object.fromEntries(channels.map(({ name }) => [name, "queued"]));
  // An order's rate outlives the setting, so a process that knows nothing of points leaves them to one that does.
  routes.points ??= pointsRate === undefined ? "queued" : "accepted";
  if (routes.points === "accepted")
    channels.push({ name: "points", concurrency: 64, attempt: () => ({ send: async () => {} }) });
  return { channels, routes, pointsRates: readRates(pointsRate ?? {}) };
}

function readRates(given: NonNullable<ChannelOptions["pointsRate"]>): PointsRates {
  const pairs = typeof given === "string" ? given.split(",").map((pair) => pair.split("=")) : Object.entries(given);
  const rates: Record<string, string> = {};
  for (const [code, value, ...rest] of pairs) {
    const currency = currencySchema.safeParse(String(code).trim()).data;
    const rate = String(value).trim();
    if (!currency || currency in rates || !POINTS_RATE.test(rate) || rest.length > 0) {
      throw new SettingsError("pointsRate", "must name each currency once, with a decimal point: USD=1,RUB=0.05");
    }
    rates[currency] = rate;
  }
  return rates;
}
