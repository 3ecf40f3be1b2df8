import { SOURCES } from "../../src/runtime/settings-from-env.js";
import type { FakeAccount } from "../../src/testing/conformance/provider-under-test.js";
import { REHEARSED } from "../../src/testing/conformance/scenarios/shared-with-rehearsal.js";
import { worldOf } from "../../src/testing/fakes/clock-and-random.js";
import { stripeSubject } from "../../src/testing/index.js";
import type { SourceReport } from "../../src/testing/rehearsal/report-types.js";
import { type Env, type Outcome, workspace } from "./support.js";

type Context = Parameters<typeof workspace>[0];

/** Serves the account over HTTP until the test ends, and answers with the variables that lead to it. */
export async function settingsOf(context: Context, name: keyof typeof SOURCES, account: FakeAccount): Promise<Env> {
  const server = await account.listen();
  context.onTestFinished(() => server.close());
  const variables: Record<string, string> = SOURCES[name].variables;
  const options = Object.entries({ ...account.options(server.url), readsPerSecond: 1000 });
  return Object.fromEntries(options.map(([option, value]) => [variables[option], String(value)]));
}

export async function stripeAccount(context: Context) {
  const account = stripeSubject.open(worldOf({}), "test");
  account.fake.settings.bankDelay = 200;
  return { account, fake: account.fake, env: await settingsOf(context, "stripe", account), space: workspace(context) };
}

export function reportIn({ stdout }: Outcome): SourceReport {
  return JSON.parse(stdout).sources[0];
}

/** The result of each step that did not agree. */
export function exceptionsIn({ steps }: SourceReport): Record<string, string> {
  return Object.fromEntries(
    steps.filter(({ result }) => result !== "agreed").map(({ step, result }) => [step, result]),
  );
}

/** Every step, in the order of the report. */
export const STEPS = ["key", ...REHEARSED.map(({ step }) => step), "renewal", "audit"];
