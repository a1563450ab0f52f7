/** Reads the members of parsed JSON, whatever their types turn out to be. */
import { isObject, type Members } from "./json.js";

const NO_MEMBERS: Members = {};
const NO_ITEMS: readonly never[] = [];

export function objectOf(value: unknown): Members {
  return isObject(value) ? value : NO_MEMBERS;
}

export function listOf(value: unknown): readonly unknown[] {
  return Array.isArray(value) ? value : NO_ITEMS;
}

export function objectsOf(value: unknown): readonly Members[] {
  const list = listOf(value);
  return list.every(isObject) ? list : list.filter(isObject);
}

export function textOf(value: unknown): string | undefined {
  return typeof value === "string" ? value : undefined;
}

/** Some writers leave out a member that has no value, and others keep it as `null`. */
export function isSet(value: unknown): boolean {
  return value !== undefined && value !== null;
}
