import { randomUUID } from "node:crypto";
import { awaitsProvider } from "../../books/orders/hold-view.js";
import type { Order } from "../../books/orders/view.js";
import { type ApiFlags, type Call, callApi } from "../api-client.js";
import { confirm } from "../confirm.js";
import { EXIT_NO, Failure, Refused } from "../exit-errors.js";
import { keyHeader } from "../idempotency-key.js";
import { printData, printStderr } from "../output.js";
import { describeOrder } from "../print-order.js";
import { readObject } from "../read-input.js";

interface HoldFlags extends ApiFlags {
  yes?: boolean;
}

export async function capture(
  flags: HoldFlags & { amount?: number; receipt?: string; key?: string },
  source: string,
  paymentId: string,
): Promise<void> {
  const { amount, key = randomUUID() } = flags;
  const headers = keyHeader(key);
  const receipt = await readObject(flags.receipt, "--receipt");
  const what =
    amount === undefined
      ? `all of hold ${paymentId}`
      : `${amount} minor units of hold ${paymentId}, and release the rest`;
  if (!flags.yes) await confirm(`Capture ${what}?`, "Nothing was captured.");
  const call = { path: ["payments", source, paymentId, "capture"], headers };
  await send(flags, paymentId, { ...call, body: { amount, receipt } }, `run the same command with --key ${key}`);
}

export async function release(flags: HoldFlags, source: string, paymentId: string): Promise<void> {
  if (!flags.yes)
    await confirm(`Release hold ${paymentId}? Its money cannot be taken afterwards.`, "Nothing was released.");
  await send(flags, paymentId, { path: ["payments", source, paymentId, "release"] }, "run the same command again");
}

/** Ends with success only once the provider has confirmed it, so that a script cannot ship too early. */
async function send(
  flags: ApiFlags,
  paymentId: string,
  call: Omit<Call, "method">,
  howToRepeat: string,
): Promise<void> {
  const repeat = `To learn the outcome, ${howToRepeat}. That cannot do it twice.`;
  const order = await callApi<Order>(flags, { method: "POST", ...call }).catch((error: unknown) => {
    if (error instanceof Failure && !(error instanceof Refused)) printStderr("The answer was lost.", repeat);
    throw error;
  });
  printData(flags, order, describeOrder);
  if (awaitsProvider(order.payments, paymentId))
    throw new Failure(EXIT_NO, `The provider has not confirmed it yet, and tillbook keeps trying. ${repeat}`);
}
