/**
 * A browser sends a cookie to every port of its host, so any other local server that the person visits learns it.
 * The sign-in therefore also hands the page a pass, which it keeps where only its own port can read it, and which
 * goes with the cookie under this name in the query of each request.
 */
export const PASS = 'pass';
