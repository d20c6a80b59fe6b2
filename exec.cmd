@rem `npm start` begins with `exec`, so that no shell stands between npm and Whelk to swallow a signal. Windows has no `exec`.
@%*
