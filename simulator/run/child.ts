import { PROFILES } from "../providers/index.js";
import { simulate } from "../simulate.js";
import type { Outcome, Task } from "./protocol.js";

async function play({ provider, seed, trace, postgresUrl }: Task): Promise<void> {
  const history = await simulate(PROFILES[provider], seed, postgresUrl);
  const { counts, violation } = history;
  const outcome: Outcome = { seed, counts, violation, trace: trace || violation ? history.trace() : undefined };
  process.send?.(outcome);
}

process.on("message", (task: Task) => void play(task));
