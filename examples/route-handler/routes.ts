import { createHash, timingSafeEqual } from "node:crypto";
import { openTill } from "./till.js";

/** Everything under /payments: the webhooks, the API and the console. */
export async function payments(request: Request): Promise<Response> {
  return (await openTill()).fetch(request);
}

/** Retries and sweeps. Have a scheduler call it every minute. */
export async function cron(request: Request): Promise<Response> {
  const { CRON_SECRET } = process.env;
  const offered = request.headers.get("authorization") ?? "";
  if (!CRON_SECRET || !timingSafeEqual(digest(offered), digest(`Bearer ${CRON_SECRET}`))) {
    return new Response(null, { status: 401 });
  }
  return Response.json(await (await openTill()).runJobs({ limitMs: 20_000 }));
}

function digest(text: string): Buffer {
  return createHash("sha256").update(text).digest();
}
