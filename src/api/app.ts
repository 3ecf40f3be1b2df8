import { Hono } from "hono";
import type { OpenTill } from "../tillbook.js";

export function createApi({ till, settings }: OpenTill): (request: Request) => Promise<Response> {
  const app = new Hono().basePath(settings.basePath);
  app.post("/webhooks/:source", (context) => till.receive(context.req.param("source"), context.req.raw));
  return async (request) => app.fetch(request);
}
