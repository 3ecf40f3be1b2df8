import { Command } from "commander";
import { VERSION } from "../base/version.js";
import { addCustomerCommands } from "./command-definitions/customers.js";
import { addEffectCommands } from "./command-definitions/effects.js";
import { addIdentityCommands } from "./command-definitions/identity.js";
import { addMemberCommands } from "./command-definitions/keys-and-users.js";
import { addOrderCommands } from "./command-definitions/orders.js";
import { addPaymentCommands } from "./command-definitions/payments.js";
import { addReceiptCommands } from "./command-definitions/receipts.js";
import { addExportCommand, addReconcileCommand } from "./command-definitions/reconcile-and-export.js";
import { addRefundCommands } from "./command-definitions/refunds.js";
import { addLocalCommands, addOperationCommands } from "./command-definitions/setup-and-operations.js";
import { addSubscriptionCommands } from "./command-definitions/subscriptions.js";
import { addInboxCommands, addWebhookCommands } from "./command-definitions/webhooks-and-cases.js";

// This file and command-definitions/ only declare the commands.
// Each command's code is imported when it runs, which keeps `--help` quick.

export function createProgram(): Command {
  const program = new Command("tillbook")
    .description("Payment webhooks and refunds: signed, booked once, durable and fast")
    .version(VERSION)
    .option("--config <file>", "the settings file (default: .env, if there is one)")
    .configureHelp({ showGlobalOptions: true })
    .addHelpText("after", "\nExit status: 0 done, 1 the answer is no, 2 wrong usage or settings.")
    .exitOverride();
  addLocalCommands(program);
  addOperationCommands(program);
  addIdentityCommands(program);
  addWebhookCommands(program);
  addOrderCommands(program);
  addPaymentCommands(program);
  addRefundCommands(program);
  addReceiptCommands(program);
  addCustomerCommands(program);
  addSubscriptionCommands(program);
  addEffectCommands(program);
  addMemberCommands(program, "keys", "API keys, for programs");
  addMemberCommands(program, "users", "users, for people");
  addInboxCommands(program);
  addReconcileCommand(program);
  addExportCommand(program);
  return program;
}
