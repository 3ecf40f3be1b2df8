import type { Call, Faults } from "../../src/testing/index.js";
import type { Checker } from "../checker/checker.js";
import { SECOND } from "./clock.js";
import type { CoveragePoint } from "./coverage-points.js";
import type { Process } from "./process.js";
import type { World } from "./world.js";

type Fault = [name: CoveragePoint, arm?: (faults: Faults) => void];

const PROVIDER_DOWN: Fault = ["provider down", (faults) => faults.fail({ status: 503 })];
const REQUEST_LOST: Fault = ["call failed before executing", (faults) => faults.loseReply({ when: "before" })];
const ANY_CALL: [Fault, ...Fault[]] = [
  ["call failed before executing", (faults) => faults.fail()],
  ["call failed before executing", (faults) => faults.rateLimit()],
  ["call failed before executing", (faults) => faults.redirect()],
  REQUEST_LOST,
  ["call failed after executing", (faults) => faults.html({ when: "after" })],
  ["call failed after executing", (faults) => faults.nonsense({ when: "after" })],
  ["reply lost", (faults) => faults.loseReply()],
  ["reply lost", (faults) => faults.hang({ when: "after" })],
  ["reply late"],
  ["call arrived late"],
];
const WRITES: [Fault, ...Fault[]] = [
  ...ANY_CALL,
  ["call arrived late"],
  ["call kept its key busy", (faults) => faults.slow(45 * SECOND, { inside: true })],
  ["failure stored under its key", (faults) => faults.fail({ inside: true })],
  ["failure stored under its key", (faults) => faults.fail({ inside: true, when: "after" })],
];

function describeCall(url: string, { method = "GET", headers, body }: RequestInit, at: number): Call {
  const { pathname: path, search } = new URL(url);
  const sent = { headers: Object.fromEntries(new Headers(headers)), body: String(body ?? "") };
  return { method, path, query: search.slice(1), ...sent, at };
}

/** The network between the nodes and the provider's API. A call that has left is executed whatever becomes of its sender. */
export class ProviderCalls {
  private downUntil = 0;

  /** @param blackOut tried as a refund, a capture, a release or a receipt leaves, which is the worst moment for it */
  constructor(
    private readonly world: World,
    private readonly checker: Checker,
    private readonly blackOut: () => boolean,
  ) {}

  async call(process: Process, url: string, init: RequestInit): Promise<Response> {
    const { account, clock, history, profile, random } = this.world;
    const call = describeCall(url, init, clock.now);
    const operation = this.checker.callLeaves(process.name, process.justCommitted, call);
    const writes = operation !== undefined;
    const read = profile.refundsReadBy(call);
    const about = [call.method, call.path, operation ?? read ?? ""].join(" ").trim();
    const cutOff = writes && this.blackOut() && random.chance(0.7);
    const [name = "call answered", arm] = (cutOff ? REQUEST_LOST : this.drawFault(writes)) ?? [];
    const delay = (late: boolean): number => (late ? random.between(5, 60) * SECOND : random.between(5, 150));

    await clock.sleep(delay(name === "call arrived late"));
    history.record(process.name, name, about);
    arm?.(account.faults);
    const paymentId = profile.paymentReadBy(call);
    if (paymentId !== null && !arm) this.checker.providerReports.readBegins(process.name, paymentId);
    const executedIn = clock.step;
    const answer = await account.fetch(url, { ...init, signal: null }).catch((error: unknown) => ({ error }));
    process.risk(`before the reply to ${about}`, writes ? 6 : 1);
    await process.sleep(delay(name === "reply late"));
    if ("error" in answer) throw answer.error;
    // An armed fault spoils a read even under a 200, and a reply that its caller gave up on is never seen.
    const sound = answer.status === 200 && !arm && !init.signal?.aborted;
    if (sound && read !== null) this.checker.calls.refundsRead(read, executedIn);
    return answer;
  }

  private drawFault(writes: boolean): Fault | undefined {
    const { world } = this;
    if (world.strikes("readFault", 0.05)) this.downUntil = world.clock.now + 40 * SECOND;
    if (world.stormy && world.clock.now < this.downUntil) return PROVIDER_DOWN;
    return world.strikes(writes ? "writeFault" : "readFault")
      ? world.random.pick(writes ? WRITES : ANY_CALL)
      : undefined;
  }
}
