import * as z from "zod";
import { BACKUP_TYPE } from "../../reports/backup/format.js";
import { findingSchema, reportSchema } from "../../reports/findings.js";
import { model } from "../models.js";
import { type Route, reply, route } from "../route.js";

model("Finding", findingSchema);
const report = model("Report", reportSchema);

export const operationRoutes: Route[] = [
  route({
    name: "doctor",
    method: "GET",
    path: "/v1/doctor",
    summary: "Check the installation and its providers; changes nothing",
    access: "read",
    result: report,
    statuses: { 200: "The checks have run; `ok` says whether they passed" },
    call: async ({ till }) => reply(await till.doctor()),
  }),
  route({
    name: "audit",
    method: "GET",
    path: "/v1/audit",
    summary: "Recompute the invariants from the stored rows; only reads",
    access: "read",
    result: report,
    statuses: { 200: "The audit has run; sound books have no findings" },
    call: async ({ till }) => reply(await till.audit()),
  }),
  route({
    name: "backup",
    method: "GET",
    path: "/v1/backup",
    summary: "Stream a consistent copy of the database, for `tillbook backup`",
    access: "admin",
    result: model("Backup", z.string().describe("JSON Lines; whole only if the last line's `kind` is `end`")),
    mediaType: BACKUP_TYPE,
    refusals: ["unsupported"],
    async call({ till }) {
      const backup = await till.backup();
      return backup.ok ? new Response(backup.stream, { headers: { "content-type": BACKUP_TYPE } }) : backup;
    },
  }),
];
