const USUAL: Record<number, [name: string, message: string]> = {
  400: ["INVALID_REQUEST", "The request is malformed, or breaks the schema."],
  401: ["AUTHENTICATION_FAILURE", "The credentials are missing or invalid."],
  403: ["NOT_AUTHORIZED", "The app lacks the permission for this call."],
  404: ["RESOURCE_NOT_FOUND", "The resource does not exist."],
  409: ["RESOURCE_CONFLICT", "The request conflicts with another one."],
  422: ["UNPROCESSABLE_ENTITY", "The action failed business validation."],
  429: ["RATE_LIMIT_REACHED", "Too many requests."],
};

export function errorAnswer(status: number, issue?: string): Response {
  const [name, message] = USUAL[status] ?? ["INTERNAL_SERVER_ERROR", "An internal server error occurred."];
  return Response.json({ name, message, debug_id: "f00dfeed0000", details: issue ? [{ issue }] : [] }, { status });
}

/** Thrown by whatever PayPal would not do. The API turns it into an error's answer. */
export class PayPalRefusal extends Error {
  constructor(
    readonly status: number,
    readonly issue: string,
  ) {
    super(`PayPal refuses with ${status}: ${issue}`);
  }
}

export function existing<Found>(found: Found | undefined): Found {
  if (found === undefined) throw new PayPalRefusal(404, "INVALID_RESOURCE_ID");
  return found;
}
