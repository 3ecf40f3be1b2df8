import type { ClosingReceiptView } from "../../books/orders/closing-receipt-view.js";
import { formatMoney } from "../../money/money.js";
import { type ApiFlags, type Call, callApi } from "../api-client.js";
import { EXIT_NO, Failure } from "../exit-errors.js";
import { keyHeader } from "../idempotency-key.js";
import { printData, table } from "../output.js";
import { readObject } from "../read-input.js";

interface CloseFlags extends ApiFlags {
  receipt: string;
  key: string;
  source?: string;
  replaces?: string;
}

export async function close(flags: CloseFlags, orderId: string): Promise<void> {
  const headers = keyHeader(flags.key);
  const body = {
    receipt: await readObject(flags.receipt, "--receipt"),
    source: flags.source,
    replaces: flags.replaces,
  };
  await send(flags, { method: "POST", path: ["orders", orderId, "receipts"], headers, body });
}

export function retry(flags: ApiFlags, orderId: string, id: string): Promise<void> {
  return send(flags, { method: "POST", path: ["orders", orderId, "receipts", id, "retry"] });
}

async function send(flags: ApiFlags, call: Call): Promise<void> {
  const receipt = await callApi<ClosingReceiptView>(flags, call);
  printData(flags, receipt, ({ id, status, source }) =>
    table([
      ["receipt", id],
      ["status", status],
      ["amount", formatMoney(receipt)],
      ["source", source],
    ]),
  );
  if (receipt.status === "failed") throw new Failure(EXIT_NO, `It was not issued: ${receipt.error ?? receipt.code}`);
}
