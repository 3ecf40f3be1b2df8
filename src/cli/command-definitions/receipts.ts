import type { Command } from "commander";
import { command, lazy } from "./builders.js";

export function addReceiptCommands(program: Command): void {
  const load = () => import("../commands/receipts.js");
  const receipts = program.command("receipts").description("issue the closing fiscal receipt after a prepayment");
  command(receipts, "close <order>", "set the order's prepayment off against the goods that are handed over")
    .requiredOption("--receipt <file>", "a JSON file with the receipt, in the provider's format")
    .requiredOption("--key <key>", "names this one receipt, such as the shipment's number; a repeat issues no other")
    .option("--source <name>", "the provider account, if the order was paid through two that issue receipts")
    .option("--replaces <id>", "the failed closing receipt that this one corrects")
    .action(lazy(load, "close"));
  command(receipts, "retry <order> <id>", "send the contents of a failed or unconfirmed closing receipt again").action(
    lazy(load, "retry"),
  );
}
