import type { HoldOperation } from "../../../books/model/hold.js";
import { awaitsProvider } from "../../../books/orders/hold-view.js";
import type { CapturePart, OpenHold } from "../../../holds/previews.js";
import type { HoldResult } from "../../../holds/service.js";
import { quantityText, scaled } from "../../../providers/receipt-math.js";
import { proceed, refuse } from "../../form-posts.js";
import {
  type ConsolePage,
  get,
  type Input,
  type PageContext,
  path,
  post,
  type Query,
  redirect,
  type View,
} from "../../page.js";
import { amountErrors, readTypedAmount } from "../../typed-amount.js";
import { errorPage } from "../../ui/index.js";
import { idempotencyKeyOf, isFormKey } from "../refunds/parse-form.js";
import { quantityIn } from "../refunds/receipt-items.js";
import { holdPath } from "./address.js";
import { CaptureConfirmation, CaptureForm, type HoldOfOrder, quantityField, ReleaseConfirmation } from "./views.js";

type Address = Input<"order" | "source" | "id">;
type Outcome = Promise<View | Response>;
type Kind = HoldOperation["kind"];

const BETWEEN_QUANTITIES = "_";

function backToOrder(ctx: PageContext, orderId: string, outcome?: string): Response {
  return redirect(ctx, path`/orders/${orderId}`, outcome ? { done: "hold", outcome } : {});
}

/** A page that is opened too late leads back to the order, which says why. */
function whileOpen(kind: Kind, serve: (ctx: PageContext, subject: HoldOfOrder, input: Address) => Outcome) {
  return async (ctx: PageContext, input: Address): Outcome => {
    const { source, id } = input.params;
    const order = await ctx.till.orders.get(input.params.order);
    if (!order) return errorPage(ctx, "not_found");
    const hold = (await ctx.till.payments.holds(order.id)).find((one) => one.source === source && one.id === id);
    if (!hold || hold.obstacles[kind]) return backToOrder(ctx, order.id, hold?.obstacles[kind] ?? "gone");
    return serve(ctx, { order, hold }, input);
  };
}

/** The part that was typed, or what is wrong by field. */
function readTypedPart(ctx: PageContext, hold: OpenHold, form: Query): { part: CapturePart } | { errors: Query } {
  const { t, lang, moneyText } = ctx;
  const errors: Query = {};
  const quantities = hold.items?.map(({ quantity }, position) => {
    const units = scaled((form[quantityField(position)]?.trim() || "0").replace(",", "."));
    if (units === null || units > (scaled(quantity) ?? 0n))
      errors[quantityField(position)] = t.refundItems.badQuantity(quantityIn(lang, quantity));
    return quantityText(units ?? 0n);
  });
  const typed = quantities && !form.amount?.trim() ? undefined : readTypedAmount(form, hold.currency);
  if (typed && !typed.ok) errors.amount = amountErrors(ctx, hold.currency)[typed.code];
  const amount = typed?.ok ? typed.amount : undefined;
  if (amount !== undefined && amount > hold.amount) errors.amount = t.hold.tooMuch(moneyText(hold));
  else if (amount !== undefined && amount < hold.amount && hold.partNeedsReceipt && !quantities)
    errors.amount = t.hold.wholeOnly;
  if (quantities?.every((quantity) => scaled(quantity) === 0n)) errors[quantityField(0)] ??= t.hold.noneChosen;
  return Object.keys(errors).length > 0 ? { errors } : { part: { amount, quantities } };
}

/** The checked part, as the confirmation's address and fields carry it. */
function unpackPart({ amount = "", items }: Query): CapturePart | undefined {
  const quantities = items?.split(BETWEEN_QUANTITIES);
  const isSound = /^[1-9]\d{0,14}$/.test(amount) && (quantities ?? []).every((one) => scaled(one) !== null);
  return isSound ? { amount: Number(amount), quantities } : undefined;
}

const checkCapture = whileOpen("capture", async (ctx, { order, hold }, { form }) => {
  const typed = readTypedPart(ctx, hold, form);
  if ("errors" in typed) return refuse(ctx, typed);
  const preview = await ctx.till.payments.previewCapture(hold.source, hold.id, typed.part);
  if (!preview) return refuse(ctx, { errors: { amount: ctx.t.amountError.moreThanItems } });
  const part = { amount: String(preview.amount), items: typed.part.quantities?.join(BETWEEN_QUANTITIES) };
  return proceed(ctx, `${holdPath(order.id, hold, "capture")}/confirm`, part);
});

const reviewCapture = whileOpen("capture", async (ctx, subject) => {
  const { order, hold } = subject;
  const { amount, items } = ctx.query;
  const part = unpackPart(ctx.query);
  const preview = part && (await ctx.till.payments.previewCapture(hold.source, hold.id, part));
  if (!preview) return redirect(ctx, holdPath(order.id, hold, "capture"));
  return <CaptureConfirmation {...subject} preview={preview} part={{ amount, items }} />;
});

/** Each confirmation has a key of its own, so a double click is told the outcome of its first. */
function confirmed(
  kind: Kind,
  run: (ctx: PageContext, input: Address, key: string) => Promise<HoldResult | undefined>,
) {
  return async (ctx: PageContext, input: Address): Outcome => {
    const { order: orderId, source, id } = input.params;
    if (!isFormKey(input.form.key)) return backToOrder(ctx, orderId);
    const key = idempotencyKeyOf(input.form.key);
    // The payment may have moved to an order that the person has not seen.
    const isHere = (await ctx.till.orders.get(orderId))?.payments.some((one) => one.source === source && one.id === id);
    const result = (isHere && (await run(ctx, input, key))) || (await ctx.till.payments.withKey(key));
    if (!result) return backToOrder(ctx, orderId, "gone");
    if (!result.ok) return backToOrder(ctx, orderId, result.ground ?? "authority_revoked");
    return backToOrder(ctx, orderId, awaitsProvider(result.order.payments, id) ? undefined : kind);
  };
}

const capture = confirmed("capture", async ({ till }, { params: { source, id }, form, by }, idempotencyKey) => {
  const part = unpackPart(form);
  if (!part) return undefined;
  const preview = await till.payments.previewCapture(source, id, part);
  if (!preview) return undefined;
  return till.payments.capture(source, id, { amount: preview.amount, receipt: preview.receipt, idempotencyKey }, by);
});

const release = confirmed("release", ({ till }, { params: { source, id }, by }, idempotencyKey) =>
  till.payments.release(source, id, { idempotencyKey }, by),
);

const CAPTURE = "/orders/:order/holds/:source/:id/capture";
const RELEASE = "/orders/:order/holds/:source/:id/release";

export const holdPages: ConsolePage[] = [
  get(
    CAPTURE,
    "capture",
    whileOpen("capture", async (_, subject) => <CaptureForm {...subject} />),
  ),
  post(CAPTURE, "capture", checkCapture),
  get(`${CAPTURE}/confirm`, "capture", reviewCapture),
  post(`${CAPTURE}/confirm`, "capture", capture),
  get(
    RELEASE,
    "capture",
    whileOpen("release", async (_, subject) => <ReleaseConfirmation {...subject} />),
  ),
  post(RELEASE, "capture", release),
];
