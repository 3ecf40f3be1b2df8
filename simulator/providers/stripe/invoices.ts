import { type Context, ORDER_AMOUNT } from "../../actors/context.js";
import { createOrder, nextOrderId } from "../../actors/shop.js";
import { SECOND } from "../../world/clock.js";
import { SHOP, type World } from "../../world/world.js";
import { stripeOf } from "./account.js";

/** Something that can happen to an invoice. It says whether the invoice was in a state for it. */
type Step = (world: World, invoiceId: string) => boolean;

export const shortWait = ({ clock, sales }: World): Promise<void> =>
  clock.sleep(sales.between(0, sales.pick([300, 3 * SECOND, 15 * SECOND])));

/** Tells the checker how an invoice stands. Its own payment is nobody's until it has been tried. */
export function showInvoice({ world, checker }: Context, invoiceId: string, orderId: string): void {
  const { invoices } = stripeOf(world);
  const truth = invoices.truth(invoiceId);
  const isTried = truth.asked > 0 && invoices.intentOf(invoiceId).latest_charge !== null;
  const tried = [...truth.payments.map(({ id }) => id), ...(isTried ? [invoices.intentOf(invoiceId).id] : [])];
  checker.billing.seeInvoice(truth, orderId, tried);
}

const isUnderWay = (world: World, id: string): boolean => stripeOf(world).invoices.intentOf(id).status === "processing";

function isPayable(world: World, id: string): boolean {
  const { status } = stripeOf(world).invoices.get(id);
  return (status === "open" || status === "uncollectible") && !isUnderWay(world, id);
}

const collect: Step = (world, id) => {
  const { history, sales } = world;
  const { invoices, payments } = stripeOf(world);
  const { status } = invoices.get(id);
  if (status === "paid" || status === "void") return false;
  const decline = sales.chance(0.25);
  if (status !== "draft" && isUnderWay(world, id)) payments[decline ? "fail" : "succeed"](invoices.intentOf(id));
  else invoices.pay(id, { decline, method: sales.pick(["card", "card", "delayed"] as const) });
  const isPaid = invoices.get(id).status === "paid";
  if (isPaid || decline) history.record("customer", isPaid ? "invoice paid" : "invoice declined", id);
  return true;
};

/** Staff attach a payment that was made apart from the invoice, and the invoice's own takes the rest. */
const attachHalf: Step = (world, id) => {
  const { invoices, payments } = stripeOf(world);
  const { status, amount_paid: paid, amount_remaining: left, currency } = invoices.get(id);
  if (status !== "open" || paid > 0 || left < 1000 || isUnderWay(world, id)) return false;
  invoices.attach(id, payments.pay({ amount: Math.floor(left / 2), currency }));
  world.history.record("admin", "invoice paid in two payments", id);
  return true;
};

const payOutside: Step = (world, id) => {
  if (!isPayable(world, id)) return false;
  stripeOf(world).invoices.payOutOfBand(id);
  world.history.record("admin", "invoice paid outside", id);
  return true;
};

const voidInvoice: Step = (world, id) => {
  const { invoices } = stripeOf(world);
  if (!isPayable(world, id) || invoices.get(id).amount_paid > 0) return false;
  invoices.void(id);
  world.history.record("admin", "invoice voided", id);
  return true;
};

/** Before payment it lowers what is due, and afterwards it refunds. */
const credit: Step = (world, id) => {
  const { account, history } = world;
  const { creditNotes, invoices } = stripeOf(world);
  const { status, due, asked, payments, collected, paidOutside } = invoices.truth(id);
  const isUntouched = payments.every(
    (one) => account.truth(one.id).refunds.length + account.truth(one.id).disputed === 0,
  );
  const fits = status === "paid" ? payments.length === 1 && paidOutside === 0 : isPayable(world, id) && collected === 0;
  if (!fits || !isUntouched || due !== asked || due < 1500) return false;
  creditNotes.create(id, { amount: 400 });
  history.record("admin", status === "paid" ? "credit note after payment" : "credit note before payment", id);
  return true;
};

const STEPS = [collect, collect, collect, collect, collect, attachHalf, payOutside, voidInvoice, credit, credit];

/** Has one more thing happen to the invoice, if anything can. */
export function moveInvoiceOn(world: World, invoiceId: string): void {
  if (!world.sales.pick(STEPS)?.(world, invoiceId)) collect(world, invoiceId);
}

/** The shop bills an order with an invoice of Stripe's, and with another if the first is voided. */
export async function sendInvoice(context: Context): Promise<void> {
  const { world, checker } = context;
  const { clock, currency, history, sales } = world;
  const { checkout, invoices, payments } = stripeOf(world);
  const orderId = nextOrderId(context);
  if (sales.chance(0.85)) await createOrder(context, orderId);
  else clock.after(sales.between(0, 30 * SECOND), () => void createOrder(context, orderId));
  const bill = { amount: ORDER_AMOUNT, currency, metadata: { tillbook_shop: SHOP, tillbook_order: orderId } };
  if (sales.chance(0.15)) {
    // The Session, its payment and its invoice all tell of the same money.
    const session = checkout.pay({ ...bill, invoice: { metadata: bill.metadata } });
    checker.providerState.belongs(payments.get(session).id, orderId);
    history.record("customer", "invoice for a paid Session", `${session.invoice} for ${orderId}`);
    return showInvoice(context, session.invoice ?? "", orderId);
  }
  let id: string | undefined;
  for (let left = sales.between(3, 5); left > 0; left--) {
    if (id === undefined || invoices.get(id).status === "void") {
      id = invoices.finalize(invoices.create(bill)).id;
      history.record("shop", "invoice sent", `${id} for ${orderId}`);
    } else {
      moveInvoiceOn(world, id);
    }
    showInvoice(context, id, orderId);
    await shortWait(world);
  }
}
