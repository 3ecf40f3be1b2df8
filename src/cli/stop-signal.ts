/** The listeners stay, because npm passes Ctrl-C on and the second copy must not cut the stop short. */
export function awaitStopSignal(): Promise<string> {
  return new Promise((resolve) => process.on("SIGTERM", resolve).on("SIGINT", resolve));
}
