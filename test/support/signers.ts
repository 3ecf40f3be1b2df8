import { createHmac } from "node:crypto";
import { Webhook } from "standardwebhooks";
import Stripe from "stripe";
import { SIGNED_SECRET, STRIPE_SECRET } from "./settings.js";

// None of these uses tillbook's own code, so a mistake there cannot agree with itself.

export type HeaderMap = Record<string, string>;

export function plainHeaders(body: string | Uint8Array, secret = SIGNED_SECRET): { "x-signature": string } {
  return { "x-signature": createHmac("sha256", secret).update(body).digest("hex") };
}

export function standardHeaders(body: string, now: number, secret = SIGNED_SECRET, id = "msg_1") {
  return {
    "webhook-id": id,
    "webhook-timestamp": String(Math.floor(now / 1000)),
    "webhook-signature": new Webhook(secret).sign(id, new Date(now), body),
  };
}

export function stripeHeaders(body: string, now: number, secret = STRIPE_SECRET): { "stripe-signature": string } {
  const timestamp = Math.floor(now / 1000);
  return { "stripe-signature": Stripe.webhooks.generateTestHeaderString({ payload: body, secret, timestamp }) };
}
