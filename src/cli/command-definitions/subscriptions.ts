import type { Command } from "commander";
import { command, lazy, listCommand } from "./builders.js";

const load = () => import("../commands/subscriptions.js");

export function addSubscriptionCommands(program: Command): void {
  const subscriptions = program.command("subscriptions").description("see who is subscribed, and until when");
  listCommand(subscriptions, "list", "list subscriptions, newest first", true)
    .option("--customer <id>", "only this customer's")
    .action(lazy(load, "list"));
  command(subscriptions, "sync <source> <id>", "read a subscription from its provider now").action(lazy(load, "sync"));
}
