export { type DurableStorage, durable } from "../../store/durable.js";
export { type Front, type FrontBindings, worker } from "./front.js";
export { TillbookObject } from "./object.js";
export type { ObjectNamespace, ObjectState, ObjectStub } from "./platform.js";
