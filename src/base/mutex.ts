export type Mutex = <T>(task: () => Promise<T>) => Promise<T>;

/** Runs tasks one after another, in the order given. */
export function createMutex(): Mutex {
  let last: Promise<unknown> = Promise.resolve();
  return (task) => {
    const result = last.then(task);
    last = result.catch(() => {});
    return result;
  };
}
