# Runs Ruff on a list of files, and shows their settings. Arguments: Ruff, a private folder, the
# folder for reports, the files, --, one file for each set of settings, --, those for `ruff check`.
ruff=$1 scratch=$2 reports=$3
shift 3
for list in files samples; do
    while [ "$1" != -- ]; do
        printf '%s\n' "$1"
        shift
    done >"$scratch/$list"
    shift
done

/bin/sh "$scratch/stillgreen_ruff.sh" "$ruff" "$reports" --force-exclude "@$scratch/files" "$@"
code=$?
[ "$code" -le 1 ] || exit "$code"

# Settings that cannot be shown leave an empty report, which is never a pass.
number=0
while IFS= read -r file; do
    "$ruff" check "$file" "$@" --no-cache --show-settings >"$reports/settings-$number" 2>/dev/null
    number=$((number + 1))
done <"$scratch/samples"
exit "$code"
