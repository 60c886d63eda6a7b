// Reads what people type into a login's fields, and trades this server's token for a cookie.
import { request } from "./client.js";

export const linesOf = (text) => text.split("\n").map((line) => line.trim()).filter(Boolean);

// A line such as `session=abc` is a cookie, and any other a header.
export function headersOf(text) {
  const cookies = [], headers = [];
  for (const line of linesOf(text)) (/^[^:]*=/.test(line) ? cookies : headers).push(line);
  return cookies.length ? [...headers, `Cookie: ${cookies.join("; ")}`] : headers;
}

export async function signIn(typed) {
  const token = typed.trim().replace(/[^!-~]/g, "?"); // fetch would refuse such a header
  await request("/session", { method: "POST", headers: { Authorization: `Bearer ${token}` } }).catch((error) => {
    throw error.status === 401 ? new Error("That is not this server's token.") : error;
  });
}
