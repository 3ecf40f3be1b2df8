import { setTimeout as sleep } from "node:timers/promises";
import { type Explain, explainWithout } from "../../base/errors.js";
import type { Host } from "../../base/host.js";
import { SECOND } from "../../base/time.js";
import { Unreachable } from "../../http/outbound.js";
import type { Report } from "../../index.js";
import { checkProvider, NO_ANSWER_ADVICE } from "../../ops/doctor/provider-account.js";
import { isRefusal } from "../../providers/errors.js";
import type { Source } from "../../providers/provider.js";
import { sqlite } from "../../store/sqlite/index.js";
import { Disagreement } from "../conformance/expect-fields.js";
import { openInProcessTill } from "../conformance/in-process-till.js";
import { OrderFixture, type ScenarioContext } from "../conformance/order-fixture.js";
import { isOutage, retry } from "../conformance/retry.js";
import { REHEARSED, type RehearsedScenario } from "../conformance/scenarios/shared-with-rehearsal.js";
import { type TestAccount, UnsupportedScenario } from "../conformance/test-account.js";
import { callOrThrow, type Rig, sweepStatus } from "../conformance/till-under-test.js";
import { HoldCleanup } from "./hold-cleanup.js";
import { playRenewal, removeTestClock } from "./renewal.js";
import type { SourceReport, StepReport } from "./report-types.js";
import { deliverEvents, sweep } from "./sync-from-provider.js";
import { LiveAccount, type RehearsedAccount, type TestEnvironment } from "./test-environment.js";

/** Events and lists lag by seconds. */
const USUAL_TIMEOUT = 20 * SECOND;
const KEY_STEP = "key";
const RENEWAL_STEP = "renewal";
const AUDIT_STEP = "audit";
const STEPS = [KEY_STEP, ...REHEARSED.map(({ step }) => step), RENEWAL_STEP, AUDIT_STEP];

/** `doctor`'s other checks are of the webhook, which a rehearsal does without. */
const KEY_CHECKS = ["provider_key", "provider_lists"];
/** A provider's message may say whose account it is. */
const EMAIL = /[\w.+-]{1,64}@[\w-]+(\.[\w-]+)+/g;
const STRIPE_ACCOUNT = /\bacct_\w+/g;

export interface RehearsalOptions {
  sourceName: string;
  environment: TestEnvironment;
  host: Host;
  /** The longest wait for one thing. */
  wait: number;
  /** Ends the rehearsal, once the calls under way have been answered. */
  interrupt: AbortSignal;
  progress(line: string): void;
}

/** The rehearsed scenarios, played against one test account by a till that lives only in memory. */
export class Rehearsal {
  private readonly report: SourceReport;
  private readonly source: Source;
  private readonly explain: Explain;
  private readonly stopping = new AbortController();
  private readonly clock: Pick<Rig, "now" | "advance">;
  private readonly timeouts: ScenarioContext["timeouts"];

  /** Throws `SettingsError` for keys that cannot be used, and calls nothing. */
  constructor(private readonly options: RehearsalOptions) {
    const { sourceName, environment, host, wait } = options;
    this.clock = { now: host.monotonic, advance: (ms) => sleep(ms, undefined, { signal: this.stopping.signal }) };
    this.timeouts = { usual: Math.min(USUAL_TIMEOUT, wait), slow: wait };
    const shop = `rehearsal-${host.uuid().slice(0, 8)}`;
    this.source = environment.provider({ mode: "test", shop, host });
    const withoutSecrets = explainWithout(this.source.secrets);
    this.explain = (error) => withoutSecrets(error).replace(EMAIL, "[email]").replace(STRIPE_ACCOUNT, "[account]");
    const blank = { books: null, provider: null, field: null, reason: null, orderId: null, paymentId: null, ms: 0 };
    const steps = STEPS.map((step): StepReport => ({ step, result: "not_run", ...blank }));
    this.report = { source: sourceName, shop, steps, stopped: null, leftovers: [] };
  }

  async run(): Promise<SourceReport> {
    const { interrupt, progress, sourceName } = this.options;
    const onInterrupt = (): void => this.stop("interrupted", "It was interrupted.");
    interrupt.addEventListener("abort", onInterrupt);
    progress(`Rehearsing ${sourceName} as the shop ${this.report.shop}.`);
    let account: RehearsedAccount | undefined;
    await this.step(KEY_STEP, async () => {
      const opened = await retry(this.clock, this.timeouts.usual, () => this.options.environment.open());
      account = opened;
      await retry(this.clock, this.timeouts.usual, () => this.checkKey(opened));
    });
    if (account && !this.report.stopped) await this.play(account);
    interrupt.removeEventListener("abort", onInterrupt);
    return this.report;
  }

  private async checkKey({ lacks = [] }: TestAccount): Promise<void> {
    const { sourceName, host } = this.options;
    const { findings } = await checkProvider(sourceName, this.source, host, this.explain);
    const errors = findings.filter(({ check, level }) => level === "error" && KEY_CHECKS.includes(check));
    const problems = [...lacks, ...errors.map(({ summary, advice }) => `${summary} ${advice}`)];
    const isTransient = lacks.length === 0 && errors.every(({ advice }) => advice === NO_ANSWER_ADVICE);
    if (problems.length > 0) throw new (isTransient ? Unreachable : Error)(problems.join(" "));
  }

  private async play(account: RehearsedAccount): Promise<void> {
    const { sourceName, environment, host } = this.options;
    const { signal } = this.stopping;
    const till = await openInProcessTill(
      { shop: this.report.shop, store: sqlite(":memory:"), sources: { [sourceName]: environment.provider }, host },
      this.clock,
    );
    // After a stop, a step gets no further than its next wait or its next call to the till.
    const rig: Rig = {
      ...till,
      async api(method, path, body, headers) {
        signal.throwIfAborted();
        return till.api(method, path, body, headers);
      },
    };
    const holds = new HoldCleanup(account);
    const play = (scenario: RehearsedScenario): Promise<void> => this.playOne(scenario, rig, account, holds);
    try {
      // A new till sweeps at once, which would make up for an event that was handled wrongly.
      await rig.runJobs();
      const renewal: RehearsedScenario = {
        step: RENEWAL_STEP,
        name: "a subscription renews on a test clock",
        play: (fixture) => playRenewal(fixture, account.testClock),
      };
      const slow = [...REHEARSED.filter((scenario) => scenario.slow), renewal];
      const waiting = Promise.all(slow.map(play));
      for (const scenario of REHEARSED) if (!scenario.slow) await play(scenario);
      this.announceWait();
      await waiting;
      await this.step(AUDIT_STEP, async () => {
        const { findings } = await callOrThrow<Report>(rig, "GET", "/v1/audit");
        if (findings.length > 0) throw new Error(findings.map(({ summary }) => summary).join(" "));
      });
    } finally {
      const isLive = this.report.stopped?.cause === "live_account";
      this.report.leftovers = isLive ? holds.abandon("the account may be live") : await holds.release(this.explain);
      if (!isLive) this.report.leftovers.push(...(await removeTestClock(account.testClock, this.explain)));
      await till.close();
    }
  }

  private playOne(scenario: RehearsedScenario, rig: Rig, account: TestAccount, holds: HoldCleanup): Promise<void> {
    const { sourceName, environment } = this.options;
    const { shop } = this.report;
    const context: ScenarioContext = {
      rig,
      shop,
      sourceName,
      refunder: this.source.refunds,
      account,
      customer: holds,
      timeouts: this.timeouts,
      deliverEvents: (paymentId) => deliverEvents(fixture, account, paymentId),
      sweep: () => sweep(rig, sourceName),
    };
    // With the marker in it, since a provider may refuse an order id that it has seen.
    const fixture: OrderFixture = new OrderFixture(context, `${shop}-${STEPS.indexOf(scenario.step) + 1}`);
    const work = async (): Promise<void> => {
      const reason = scenario.whyNotPlayable?.(environment);
      if (reason) throw new UnsupportedScenario(reason);
      await scenario.play(fixture);
    };
    return this.step(scenario.step, work, fixture);
  }

  /** Does one step's work, and records how it ended. It never rejects for what the work throws. */
  private async step(name: string, work: () => Promise<void>, fixture?: OrderFixture): Promise<void> {
    const { host, progress } = this.options;
    const row = this.report.steps.find(({ step }) => step === name);
    if (!row || this.report.stopped) return;
    const began = host.monotonic();
    const outcome = await work().then(
      (): Partial<StepReport> => ({ result: "agreed" }),
      (error: unknown) => this.outcomeOf(error, fixture),
    );
    const ms = Math.round(host.monotonic() - began);
    Object.assign(row, { orderId: fixture?.orderId ?? null, paymentId: fixture?.paymentId ?? null, ms });
    if (!outcome) return;
    Object.assign(row, outcome.result === "skipped" ? null : fixture?.seen, outcome);
    const done = this.report.steps.filter(({ result }) => result !== "not_run").length;
    progress(`[${done}/${STEPS.length}] ${name}: ${row.result}`);
  }

  /** Null for a step that was cut short. */
  private async outcomeOf(error: unknown, fixture: OrderFixture | undefined): Promise<Partial<StepReport> | null> {
    if (this.report.stopped) return null;
    const reason = this.explain(error);
    if (error instanceof UnsupportedScenario) return { result: "skipped", reason };
    if (error instanceof LiveAccount) this.stop("live_account", reason);
    else if (isOutage(error)) this.stop("provider_down", reason);
    else if (isRefusal(error) && error.status === 401) this.stop("refused_key", reason);
    const result = error instanceof Disagreement ? "disagreed" : "failed";
    const field = error instanceof Disagreement ? error.field : null;
    const problems = fixture && !this.report.stopped ? await knownProblems(fixture) : [];
    return { result, field, reason: [reason, ...problems.map(this.explain)].join("\n") };
  }

  private announceWait(): void {
    const { progress, wait } = this.options;
    const waiting = this.report.steps.filter(({ step, result }) => result === "not_run" && step !== AUDIT_STEP);
    if (waiting.length === 0 || this.report.stopped) return;
    progress(`Waiting up to ${wait / SECOND} s for the provider: ${waiting.map(({ step }) => step).join(", ")}.`);
  }

  private stop(cause: NonNullable<SourceReport["stopped"]>["cause"], reason: string): void {
    this.report.stopped ??= { cause, reason };
    this.stopping.abort();
  }
}

/** What the till knows of why its books may lag, such as a read that the key may not make. */
async function knownProblems(fixture: OrderFixture): Promise<string[]> {
  const { error } = await sweepStatus(fixture.rig, fixture.sourceName);
  const cases = await fixture.openCases(fixture.orderId);
  return [...(error ? [`A read failed: ${error}`] : []), ...cases.map(({ summary }) => `A case is open: ${summary}`)];
}
