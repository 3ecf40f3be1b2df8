import { randomUUID } from "node:crypto";
import { createTillbook, type Store } from "../../index.js";
import { callApi, type OpenRig } from "./rig.js";
import { SHOP } from "./stand.js";

/** The fake answers in process, so nothing ever connects to this. */
const ORIGIN = "http://127.0.0.1:9";

/** A till in this process, on an empty store. */
export function localRig(openStore: () => Store | Promise<Store>): OpenRig {
  return async (subject, account) => {
    let offset = 0;
    const now = (): number => Date.now() + offset;
    const apiKey = randomUUID();
    const till = await createTillbook({
      mode: "test",
      shop: SHOP,
      apiKey,
      store: await openStore(),
      sources: { [subject.name]: subject.provider(account.options(ORIGIN)) },
      background: false,
      sweepEvery: "7d",
      host: { now, fetch: (url, init) => account.fetch(url, init) },
    });
    const fetch = (path: string, init: RequestInit): Promise<Response> => till.fetch(new Request(ORIGIN + path, init));
    return {
      fetch,
      api: (method, path, body, headers) => callApi(fetch, apiKey, { method, path, body, headers }),
      now,
      async advance(ms) {
        offset += ms;
      },
      runJobs: () => till.runJobs(),
      close: () => till.close(),
    };
  };
}
