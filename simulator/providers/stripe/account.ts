import type { StripeAccount } from "../../../src/sandbox/stripe/subject.js";
import type { FakeStripe } from "../../../src/sandbox/testing.js";
import type { World } from "../../world/world.js";

export const stripeOf = ({ account }: World): FakeStripe => (account as StripeAccount).fake;
