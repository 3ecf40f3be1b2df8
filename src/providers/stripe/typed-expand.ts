import type Stripe from "stripe";

// The SDK takes any string in `expand`. These types read the valid paths off its objects.

type Each<Value> = Value extends readonly (infer Item)[] ? Item : Value;

/** The objects of the API that a field holds, or links to by id. */
export type Linked<Value> = Extract<Each<Value>, { object: string }>;

/** A field is expandable if it is an id or its object, or a list that is left out unless asked for. */
type Expandable<Value> = string extends Value
  ? true
  : undefined extends Value
    ? Linked<Value> extends { object: "list" }
      ? true
      : false
    : false;

/** Paths go on only through these. Through all of Stripe's objects there would be too many to compile quickly. */
type Followed =
  | "list"
  | (
      | Stripe.BalanceTransaction
      | Stripe.Charge
      | Stripe.Checkout.Session
      | Stripe.Dispute
      | Stripe.Invoice
      | Stripe.PaymentIntent
      | Stripe.Refund
      | Stripe.Review
    )["object"];

/** Fields that hold a plain hash with a link inside. */
type Hash = "parent" | "subscription_details";

/** What `expand` takes for an answer of this type. Stripe follows four fields at most. */
export type ExpandPath<Answer, Depth extends unknown[] = []> = Depth["length"] extends 4
  ? never
  : Answer extends unknown
    ? {
        [Field in keyof Answer & string]: [Linked<Answer[Field]>] extends [never]
          ? Field extends Hash
            ? `${Field}.${ExpandPath<NonNullable<Answer[Field]>, [...Depth, 0]>}`
            : never
          :
              | (Expandable<Answer[Field]> extends true ? Field : never)
              | `${Field}.${ExpandPath<Extract<Linked<Answer[Field]>, { object: Followed }>, [...Depth, 0]>}`;
      }[keyof Answer & string]
    : never;

/** The `expand` parameter for a method of the SDK, which is given only so that its answer's type checks the paths. */
export function expand<Answer>(
  _method: (...args: never[]) => Promise<Answer>,
  ...paths: NoInfer<ExpandPath<Answer>>[]
): { expand: string[] } {
  return { expand: paths };
}
