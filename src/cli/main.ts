#!/usr/bin/env node
import { CommanderError } from "commander";
import { exitStatusOf, USAGE } from "./failure.js";
import { complain } from "./output.js";
import { createProgram } from "./program.js";

// A reader that has seen enough, such as `head`, is no failure, and must not stop a server.
for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") throw error;
  });
}

try {
  await createProgram().parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    // Commander has printed its own message.
    process.exitCode = error.exitCode === 0 ? 0 : USAGE;
  } else {
    const status = exitStatusOf(error);
    // What nobody expected is a bug, and its stack trace is wanted.
    if (status === undefined) throw error;
    complain(error);
    process.exitCode = status;
  }
}
