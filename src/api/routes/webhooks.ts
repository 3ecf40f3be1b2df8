import * as z from "zod";
import { groupBy } from "../../base/collections.js";
import { VERDICT_STATUS, VERDICTS } from "../../inbox/verdict.js";
import { type Model, model } from "../models.js";
import { type Route, route } from "../route.js";

const rulingSchema = z.object({ verdict: z.enum(VERDICTS), detail: z.string().optional() });
export const ruling: Model<typeof rulingSchema> = model("Ruling", rulingSchema);

const verdictsByStatus = groupBy(VERDICTS, (verdict) => VERDICT_STATUS[verdict]);

export const webhookRoutes: Route[] = [
  route({
    name: "receive",
    method: "POST",
    path: "/webhooks/{source}",
    summary: "Receive a provider's delivery; its signature takes the place of a key",
    access: "anyone",
    body: "raw",
    result: ruling,
    statuses: Object.fromEntries([...verdictsByStatus].map(([status, verdicts]) => [status, verdicts.join(", ")])),
    refusals: ["not_found"],
    call: ({ till, params, request }) => till.receive(params.source, request),
  }),
];
