import { type ChildProcess, spawn } from "node:child_process";
import { closeSync, openSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const START_LIMIT_MS = 30_000;

export interface Server {
  url: URL;
  /** The most memory that the process has held since it started, or null where the system does not say. */
  peakRssBytes(): number | null;
  logTail(): string;
  /** SIGKILL: a graceful stop could write out events that were answered before their commit. */
  kill(): Promise<void>;
}

/** Runs Node with `args` in `folder`, and waits until it prints its loopback URL. */
export async function startServer(folder: string, args: string[], env: Record<string, string>): Promise<Server> {
  // Files, not pipes: draining a pipe would charge the server's logging to the load generator.
  const logs = ["stdout", "stderr"].map((stream) => openSync(join(folder, stream), "a"));
  // Neither the caller's environment nor a `.env` may reach the server: they could name real accounts.
  const child = spawn(process.execPath, args, {
    cwd: folder,
    env: { NODE_ENV: "production", ...env },
    stdio: ["ignore", ...logs],
    // A group of its own, so that what it starts, such as workerd, is killed with it.
    detached: true,
  });
  for (const log of logs) closeSync(log);

  const signal = () => killGroup(child);
  process.prependListener("exit", signal);
  const closed = new Promise((resolve) => child.once("close", resolve));
  const kill = async () => {
    signal();
    await closed;
    process.off("exit", signal);
  };
  const read = (stream: "stdout" | "stderr") => readFileSync(join(folder, stream), "utf8");
  const logTail = () => `The server's last output:\n${read("stdout").slice(-1000)}${read("stderr").slice(-2000)}`;

  const deadline = Date.now() + START_LIMIT_MS;
  while (child.exitCode === null && child.signalCode === null && Date.now() < deadline) {
    const url = /http:\/\/127\.0\.0\.1:\d+/.exec(read("stdout"))?.[0];
    if (url) return { url: new URL(url), peakRssBytes: () => peakRssBytes(child.pid), logTail, kill };
    await sleep(5);
  }
  await kill();
  throw new Error(`the server did not start\n${logTail()}`);
}

function killGroup(child: ChildProcess): void {
  try {
    if (child.pid !== undefined) process.kill(-child.pid, "SIGKILL");
  } catch {
    // The group has ended already, or the system has no groups.
    child.kill("SIGKILL");
  }
}

function peakRssBytes(pid: number | undefined): number | null {
  if (process.platform !== "linux") return null;
  const kibibytes = /^VmHWM:\s+(\d+) kB/m.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1];
  return kibibytes === undefined ? null : Number(kibibytes) * 1024;
}
