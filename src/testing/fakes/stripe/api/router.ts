import { Hono } from "hono";
import { z } from "zod";
import type { Api, Exchange } from "../../fake-network.js";
import type { Account } from "../account.js";
import { Refusal, usualError } from "../errors.js";
import type { List, Served } from "../objects.js";
import { type Content, checkExpansion, kindOf, render } from "./expand.js";
import { Idempotency } from "./idempotency.js";
import { array, check, decodeForm, text } from "./params.js";
import { RESOURCE_OF, type Resource, requirePermission } from "./permissions.js";

type Deleted = Pick<Served, "id" | "object"> & { deleted: boolean };

const expansion = z.object({ expand: array(text).optional() });

/** What every endpoint shares: the key, parameters, idempotency and expansion, in the order that Stripe applies them. */
export class Router {
  readonly #app = new Hono<{ Bindings: Exchange; Variables: { requestId: string; key: string } }>();
  readonly #idempotency: Idempotency;
  readonly serve: Api = (request, exchange) => this.#app.fetch(request, exchange);
  /** Taken besides `secretKey`. */
  readonly otherKeys = new Set<string>();
  /** Runs before each call, for what the passing of time has changed. */
  catchUp: () => void = () => {};

  constructor(
    private readonly account: Account,
    secretKey: string | undefined,
  ) {
    this.#idempotency = new Idempotency(account);
    const anyKey = account.livemode ? /^[sr]k_live_/ : /^(sk|rk|rkcs)_test_/;
    this.#app.use(async (c, next) => {
      const key = c.env.call.headers.authorization?.match(/^Bearer (.+)$/)?.[1] ?? "";
      const known = secretKey === undefined ? anyKey.test(key) : key === secretKey || this.otherKeys.has(key);
      if (!known) return usualError(401);
      c.set("key", key);
      this.catchUp();
      c.set("requestId", account.id("req"));
      await next();
      c.res.headers.set("request-id", c.get("requestId"));
    });
    this.#app.notFound((c) =>
      new Refusal(`Unrecognized request URL (${c.req.method}: ${c.req.path}).`, {}, 404).toResponse(),
    );
    this.#app.onError(answerTo);
  }

  /** `kind` is what `run` returns; it decides what can be expanded. */
  on<Shape extends z.ZodRawShape>(
    method: "GET" | "POST" | "DELETE",
    path: string,
    kind: Content,
    shape: Shape,
    run: (params: z.output<z.ZodObject<Shape>>, id: string) => Served | List<Served> | Deleted,
  ): void {
    const account = this.account;
    const schema = z.strictObject(shape);
    this.#app.on(method, path, (c) => {
      const { call, inside } = c.env;
      const permit = (row: Resource, access: "read" | "write"): void =>
        requirePermission(account.settings, c.get("key"), row, access);
      permit(RESOURCE_OF[kindOf(kind)], method === "GET" ? "read" : "write");
      const form = decodeForm(`${call.query}&${call.body}`);
      const { expand: _, ...given } = form;
      const params = check(schema, given);
      const { expand = [] } = check(expansion, form);
      const apiVersion = call.headers["stripe-version"];
      const version = apiVersion ?? account.settings.apiVersion;
      for (const row of expand.flatMap((wanted) => checkExpansion(kind, wanted, version))) permit(row, "read");
      const key = (method === "POST" && call.headers["idempotency-key"]) || null;
      const execute = async (): Promise<Response> => {
        account.caller = { cause: { id: c.get("requestId"), idempotency_key: key }, apiVersion };
        try {
          const result = run(params, c.req.param("id") ?? "");
          return Response.json(render(account, version, result, expand));
        } catch (error) {
          return answerTo(error);
        } finally {
          account.caller = undefined;
        }
      };
      return key ? this.#idempotency.once(key, [call.path, form], () => inside(execute)) : inside(execute);
    });
  }
}

function answerTo(error: unknown): Response {
  const refusal =
    error instanceof Refusal ? error : new Refusal(`The fake broke: ${error}`, { type: "api_error" }, 500);
  return refusal.toResponse();
}
