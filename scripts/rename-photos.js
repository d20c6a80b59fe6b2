/**
 * Rename photos by date
 *
 * Names each photo and video after the moment it was taken, such as 2008-05-30_15-56-01.jpg.
 * Files from the same second get _2, _3 and so on. A file with no date keeps its name.
 *
 * @arg {string} [folder=.] The folder that holds the photos
 * @arg {boolean} [recursive=false] Also rename the photos in its subfolders
 * @calls 2000
 * @seconds 600
 */
export default async function () {
  const NAMED_IN_NOTE = 5;
  const entries = await tools.LS({ path: args.folder ?? '.', recursive: args.recursive === true });
  // The list is sorted, so its first entry lies in the folder itself.
  const start = entries.length > 0 ? entries[0].path.length - entries[0].name.length : 0;
  const isHidden = ({ path }) => /(^|\/)\./.test(path.slice(start));
  const files = entries.filter((entry) => entry.type === 'file' && !isHidden(entry));
  const skipped = new Map();

  /** Works on all at once, and notes a failure instead of ending the run. */
  function each(items, label, work) {
    let done = 0;
    return Promise.all(
      items.map(async (item) => {
        try {
          return await work(item);
        } catch (error) {
          skipped.set(item.path, error.name === 'Declined' ? 'declined' : error.message);
        } finally {
          progress(++done, items.length, label);
        }
      }),
    );
  }

  const dates = await each(files, 'Reading dates', async ({ path }) => {
    const { takenAt } = await tools.FileInfo({ file_path: path });
    if (!takenAt) skipped.set(path, 'no date');
    return takenAt;
  });

  // No name that is there now is given out, whatever its case, so the moves can go in any order.
  const taken = new Set(entries.map(({ path }) => path.toLowerCase()));
  const moves = [];
  for (const [index, { path, name }] of files.entries()) {
    if (!dates[index]) continue;
    const stem = dates[index].replace('T', '_').replaceAll(':', '-');
    const extension = /\.[^.]+$/.exec(name)?.[0] ?? '';
    if (name.slice(0, name.length - extension.length).replace(/_\d+$/, '') === stem) continue;
    const base = path.slice(0, -name.length) + stem;
    let to = base + extension;
    for (let number = 2; taken.has(to.toLowerCase()); number++) to = `${base}_${number}${extension}`;
    taken.add(to.toLowerCase());
    moves.push({ path, to });
  }

  const renamed = (await each(moves, 'Renaming', ({ path, to }) => tools.Move({ from: path, to }))).filter(
    Boolean,
  ).length;
  const alreadyNamed = files.length - renamed - skipped.size;
  const left = files.filter(({ path }) => skipped.has(path)).map(({ path }) => ({ path, reason: skipped.get(path) }));

  const named = left.slice(0, NAMED_IN_NOTE).map(({ path, reason }) => `${path} (${reason})`);
  if (left.length > NAMED_IN_NOTE) named.push(`and ${left.length - NAMED_IN_NOTE} more`);
  note(
    [
      `Renamed ${renamed} of ${files.length} ${files.length === 1 ? 'file' : 'files'}.`,
      alreadyNamed > 0 && `${alreadyNamed} had the right name already.`,
      left.length > 0 && `Skipped ${left.length}: ${named.join(', ')}.`,
    ]
      .filter(Boolean)
      .join(' '),
  );
  return { renamed, alreadyNamed, skipped: left };
}
