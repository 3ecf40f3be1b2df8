import * as z from "zod";
import { InvalidRequest, type Refusal, refuse } from "../base/errors.js";
import { idSchema, textSchema } from "../base/input.js";
import { formatMoney, sumOf } from "../money/money.js";
import { amountSchema } from "../money/schemas.js";
import type { CheckoutRequest } from "../providers/capabilities.js";
import type { Source } from "../providers/provider.js";
import { providerOptionsSchema } from "../providers/provider-options.js";
import { shippingSchema } from "../providers/shipping-address.js";
import { givenReceiptSchema, issuesNoReceipts, receiptProblem } from "../receipts/validation.js";

// What a shop may ask of a payment page. Nothing here calls a provider.

const MAX_ITEMS = 100;
const MAX_NAME_LENGTH = 250;
const MAX_EMAIL_LENGTH = 254;
/** Stands in for the page's id while a request is only checked. */
const UNMADE_PAGE = "page_unmade";

// Kept as given: parsing it would escape a provider's placeholder, such as {CHECKOUT_SESSION_ID}.
const returnUrlSchema = textSchema.refine(
  (url) => /^https?:\/\//.test(url) && URL.canParse(url),
  "must be an http(s) URL",
);

const itemSchema = z.strictObject({
  name: textSchema.trim().min(1, "must not be empty").max(MAX_NAME_LENGTH),
  quantity: z.int("must be a whole number").min(1, "must be at least 1"),
  unitAmount: amountSchema,
});

// Loose, since addresses in any script are in use, and the provider has the last word.
const emailSchema = textSchema
  .trim()
  .max(MAX_EMAIL_LENGTH)
  .refine((text) => /^[^\s@\p{C}]+@[^\s@.\p{C}]+(\.[^\s@.\p{C}]+)+$/u.test(text), "must be an email address");

export const checkoutInputSchema = z.strictObject({
  source: idSchema,
  successUrl: returnUrlSchema,
  cancelUrl: returnUrlSchema,
  amount: amountSchema
    .min(1, "must be at least 1")
    .optional()
    .describe("A part of what is owed. By default the page is for all of it"),
  items: z
    .array(itemSchema)
    .min(1, "must not be empty")
    .max(MAX_ITEMS, `must be at most ${MAX_ITEMS}`)
    .optional()
    .describe("What the buyer sees on the page. They must add up to the page's amount, and are not stored"),
  customerEmail: emailSchema.optional().describe("It is passed to the provider, and not stored"),
  capture: z.literal("manual").optional().describe("Holds the money until it is captured or released"),
  providerOptions: providerOptionsSchema.optional(),
  receipt: givenReceiptSchema.optional(),
  shipping: shippingSchema.optional(),
});
export type CheckoutInput = z.input<typeof checkoutInputSchema>;

export type CheckoutParams = Omit<z.output<typeof checkoutInputSchema>, "source">;
export type PageRequest = Omit<CheckoutRequest, "pageId">;

/** Refuses what the source has no means to do. Dropping it would let the shop believe that it was done. */
export function refuseUnsupported(
  name: string,
  source: Source,
  { receipt, shipping, providerOptions, capture }: CheckoutParams,
): Refusal<"unsupported"> | undefined {
  if (receipt && !source.receipts) throw new InvalidRequest(issuesNoReceipts(name));
  if (shipping && !source.takesShipping)
    throw new InvalidRequest(`shipping: the source ${name} takes no shipping address`);
  if (providerOptions && !source.checkCheckout)
    throw new InvalidRequest(`providerOptions: the source ${name} takes no options`);
  return capture && !source.holds ? refuse("unsupported", `The source ${name} cannot hold money.`) : undefined;
}

/**
 * Throws `InvalidRequest` unless the page can be made as it is asked for.
 * @param owed the most that the buyer may be asked for
 */
export function checkPageRequest(source: Source, request: PageRequest, owed: number): void {
  const { amount, currency, items, receipt, adjustable } = request;
  const text = (minor: number): string => formatMoney({ amount: minor, currency });
  if (amount > owed) throw new InvalidRequest(`amount: ${text(amount)} is more than the ${text(owed)} that is owed`);
  if (amount < owed && adjustable)
    throw new InvalidRequest("amount: the order takes its amount from the checkout, so it cannot be paid in parts");
  const total = items ? totalOf(items) : amount;
  if (total !== amount) {
    const sum = Number.isSafeInteger(total) ? text(total) : "more than can be counted";
    throw new InvalidRequest(`items: they add up to ${sum}, and the page is for ${text(amount)}`);
  }
  const fault = source.receipts && receipt && receiptProblem(source.receipts, receipt, request);
  if (fault) throw new InvalidRequest(fault);
  checkWithSource(source, request);
}

export function checkWithSource(source: Source, request: PageRequest): void {
  source.checkCheckout?.({ ...request, pageId: UNMADE_PAGE });
}

function totalOf(items: NonNullable<PageRequest["items"]>): number {
  return sumOf(items, ({ quantity, unitAmount }) => quantity * unitAmount);
}
