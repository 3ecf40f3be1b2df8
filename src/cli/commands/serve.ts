import { getLogger } from "@logtape/logtape";
import { VERSION } from "../../base/version.js";
import { createTillbook, type Tillbook } from "../../index.js";
import type { Served } from "../../runtime/node/handler.js";
import { journalFile } from "../../runtime/node/index.js";
import { listen } from "../../runtime/node/server.js";
import { namingVariable, readSettings, type ServiceSettings } from "../../runtime/settings.js";
import type { Store } from "../../store/store.js";
import { type ConfigFlag, loadEnv } from "../environment.js";
import { startLogging } from "../logging.js";
import { print } from "../output.js";
import { chooseStore } from "../store.js";

const log = getLogger(["tillbook", "serve"]);

interface Service {
  url: string;
  stop(): Promise<void>;
}

export async function serve(flags: ConfigFlag): Promise<void> {
  const env = loadEnv(flags);
  const settings = readSettings(env);
  startLogging();
  // The listeners stay, because npm passes Ctrl-C on and the second copy must not cut the stop short.
  const stopSignal = new Promise<string>((resolve) => process.on("SIGTERM", resolve).on("SIGINT", resolve));
  const service = await start(settings).catch((error: unknown) => {
    throw namingVariable(error, env);
  });

  const { mode, shop } = settings.options;
  const sources = Object.keys(settings.options.sources);
  log.info("Started", { url: service.url, version: VERSION, mode, shop, sources });
  if (sources.length === 0) log.warn("No source is on, so every webhook gets 404. Set a source's webhook secret.");
  print([`tillbook is listening on ${service.url}`]);

  log.info("Stopping", { signal: await stopSignal });
  await service.stop();
  log.info("Stopped");
}

/** Takes the port before it opens the database, so that a start refused for its address leaves no file behind. */
async function start(settings: ServiceSettings): Promise<Service> {
  const openStore = chooseStore(settings.database);
  // All that the listener uses of a till. A request that comes during the migration waits for it.
  const front: Served = {
    basePath: "",
    deliver: (source, incoming) => opening.then((till) => till.deliver(source, incoming)),
    fetch: (request, peer) => opening.then((till) => till.fetch(request, peer)),
  };
  const server = await listen(front, { ...settings.address, ownProcess: true });
  const opening = open(settings, openStore);
  try {
    const till = await opening;
    return { url: server.url, stop: () => server.stop().finally(() => till.close()) };
  } catch (error) {
    await server.stop();
    throw error;
  }
}

async function open({ options, journal: path }: ServiceSettings, openStore: () => Promise<Store>): Promise<Tillbook> {
  const journal = path === undefined ? undefined : journalFile(path);
  return createTillbook({ ...options, journal, store: await openStore() });
}
