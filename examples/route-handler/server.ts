import { serve } from "@hono/node-server";
import { Hono } from "hono";
import { cron, payments } from "./routes.js";

const app = new Hono()
  .all("/payments/*", (context) => payments(context.req.raw))
  .get("/cron", (context) => cron(context.req.raw));

serve({ fetch: app.fetch, hostname: "127.0.0.1", port: Number(process.env.PORT ?? 3000) }, ({ port }) =>
  console.log(`The shop is at http://127.0.0.1:${port}`),
);
