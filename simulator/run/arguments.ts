import { availableParallelism } from "node:os";
import { Command, InvalidArgumentError } from "commander";

function wholeNumber(least: number): (text: string) => number {
  return (text) => {
    if (!/^\d{1,15}$/.test(text) || Number(text) < least) {
      throw new InvalidArgumentError(`It must be a whole number, ${least} or more.`);
    }
    return Number(text);
  };
}

/** The options that both commands take. Wrong usage exits with 2, since 1 means a failure. */
export function seedCommand(name: string): Command {
  return new Command(`npm run ${name} --`)
    .option("--seed <n>", "the first seed", wholeNumber(0), 1)
    .option("--runs <n>", "how many seeds", wholeNumber(1), 200)
    .option("--processes <n>", "how many at once", wholeNumber(1), availableParallelism())
    .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : 2));
}
