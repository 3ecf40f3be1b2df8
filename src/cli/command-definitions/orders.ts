import { type Command, Option } from "commander";
import { amountOption, collect, command, correctionCommand, lazy, listCommand, tableCommand } from "./builders.js";

export function addOrderCommands(program: Command): void {
  const load = () => import("../commands/orders.js");
  const orders = program
    .command("orders")
    .description("find, create, change, accept and sync orders, and take their payment");
  listCommand(orders, "list", "list orders, newest first", true)
    .option("--status <status>", "list only the orders with this status, such as paid or unpaid")
    .option("--customer <id>", "list only this customer's orders")
    .option("--part-payments", "list only the orders that are paid in agreed parts")
    .option(
      "-q, --search <text>",
      "search for the id of an order, customer, payment, refund or event, or for part of a description",
    )
    .action(lazy(load, "list"));
  command(orders, "show <id>", "show an order with its payments, refunds and disputes").action(lazy(load, "show"));
  listCommand(orders, "timeline <id>", "list everything that happened to an order, oldest first").action(
    lazy(load, "timeline"),
  );
  correctionCommand(orders, "create <id>", "create an order; a repeat changes nothing")
    .addOption(amountOption().makeOptionMandatory())
    .requiredOption("--currency <code>", "the ISO 4217 code, such as USD")
    .option("--customer <id>", "the shop's id for the customer")
    .option("--description <text>", "what was ordered")
    .option("--fulfilled", "mark a past order as already fulfilled, so that it never raises order.paid")
    .option("--amount-from <what>", "give checkout to let the total of the completed checkout replace the amount")
    .option("--part-payments", "let the order be paid in parts, with no case while it is short")
    .action(lazy(load, "create"));
  tableCommand(orders, "import <file>", "create past orders from a CSV or .xlsx file")
    .option("--currency <code>", "the currency, when the file gives none or only a sign such as $")
    .option("--dry-run", "check the file and say what would happen")
    .option("--fulfilled <value>", "a status that means that nothing is left to ship; can be repeated", collect)
    .option(
      "--unfulfilled <value>",
      "a status that means that the order is still to be shipped; can be repeated",
      collect,
    )
    .option("--all-fulfilled", "treat every order as fulfilled, in a file that has no status column")
    .option("--only-fulfilled", "leave out the orders that are not fulfilled")
    .option("--as-orders", "import the file even if it seems to list something other than orders")
    .addHelpText(
      "after",
      "\nColumns: id, amount (major units: 49.00), currency, fulfilled; optionally customer, description." +
        "\nShopify's and WooCommerce's order exports are read as they come.",
    )
    .action(lazy(() => import("../commands/import-orders.js"), "importOrders"));
  const loadUndo = () => import("../commands/list-and-undo-imports.js");
  listCommand(orders, "imports", "list the imports of orders, newest first").action(lazy(loadUndo, "list"));
  command(orders, "undo-import <id>", "remove the orders that an import created, unless a payment refers to them")
    .option("--dry-run", "say what would be removed and kept")
    .option("--note <text>", "the reason, for the record")
    .action(lazy(loadUndo, "undo"));
  correctionCommand(orders, "update <id>", "change an order's amount, until order.paid has been raised")
    .alias("reprice")
    .addOption(amountOption().makeOptionMandatory())
    .action(lazy(load, "update"));
  correctionCommand(orders, "cancel <id>", "cancel an order, without moving any money").action(lazy(load, "cancel"));
  correctionCommand(
    orders,
    "accept <id>",
    "take an order that is underpaid or in review as paid, which ships it",
  ).action(lazy(load, "accept"));
  const source = (): Option => new Option("--source <name>", "the provider account").default("stripe");
  command(orders, "checkout <id>", "print the URL of a payment page for what the order still owes, or for a part")
    .addOption(source())
    .requiredOption("--success-url <url>", "where the customer goes after paying")
    .requiredOption("--cancel-url <url>", "where the customer goes on turning back")
    .addOption(amountOption())
    .option(
      "--items <file>",
      "a JSON file with a list of {name, quantity, unitAmount}, which must add up to the amount",
    )
    .option("--customer-email <address>", "the buyer's email address, for the provider")
    .option("--capture <how>", "give manual to hold the money until it is captured")
    .option("--provider-options <file>", "a JSON file with fields to merge into the provider's own request")
    .option("--receipt <file>", "a JSON file with the fiscal receipt, in the provider's format")
    .option("--shipping <file>", "a JSON file with the shipping address, for PayPal")
    .action(lazy(load, "checkout"));
  correctionCommand(
    orders,
    "sync <id> [payment]",
    "read a payment or a checkout from its provider now; with --note and no payment, all of the order's",
  )
    .addOption(source())
    .action(lazy(load, "sync"));
}
