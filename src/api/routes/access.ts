import * as z from "zod";
import { actionQuerySchema, actionSchema } from "../../access/actions.js";
import { memberSchema, newKeySchema, newUserSchema } from "../../access/directory.js";
import { pageQuerySchema } from "../../base/page.js";
import { type Model, model, pageModel } from "../models.js";
import { type Route, reply, route } from "../route.js";

const member = model("Member", memberSchema);
const members = pageModel(member);
const memberWithKey = model(
  "MemberWithKey",
  memberSchema.extend({ key: z.string().describe("The secret. It is shown only here, and cannot be recovered") }),
);

function directoryRoutes(
  of: "keys" | "users",
  noun: string,
  body: Model<typeof newKeySchema | typeof newUserSchema>,
): Route[] {
  return [
    route({
      name: `${of}.create`,
      method: "POST",
      path: `/v1/${of}`,
      summary: `Create a ${noun}; the secret is shown once`,
      access: "admin",
      body,
      result: memberWithKey,
      statuses: { 201: "Created" },
      refusals: of === "users" ? ["email_taken"] : [],
      async call({ till, body: input, caller }) {
        const result = await till[of].create(input, caller.id);
        return result.ok ? reply({ ...result.member, key: result.key }, 201) : result;
      },
    }),
    route({
      name: `${of}.list`,
      method: "GET",
      path: `/v1/${of}`,
      summary: `List the ${of}, oldest first, the revoked included`,
      access: "admin",
      query: pageQuerySchema,
      result: members,
      call: async ({ till, query }) => reply(await till[of].list(query)),
    }),
    route({
      name: `${of}.revoke`,
      method: "DELETE",
      path: `/v1/${of}/{id}`,
      summary: `Revoke a ${noun} at once; a repeat changes nothing`,
      access: "admin",
      result: member,
      refusals: ["not_found"],
      async call({ till, params, caller }) {
        const result = await till[of].revoke(params.id, caller.id);
        return result.ok ? reply(result.member) : result;
      },
    }),
  ];
}

export const accessRoutes: Route[] = [
  ...directoryRoutes("keys", "key", model("NewKey", newKeySchema)),
  ...directoryRoutes("users", "user", model("NewUser", newUserSchema)),
  route({
    name: "actions.list",
    method: "GET",
    path: "/v1/actions",
    summary: "List who did what, newest first",
    access: "read",
    query: actionQuerySchema,
    result: pageModel(model("Action", actionSchema)),
    call: async ({ till, query }) => reply(await till.actions.list(query)),
  }),
];
