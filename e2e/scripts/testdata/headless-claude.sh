#!/bin/sh
# Stands in for `claude --print`. It logs its start, and then runs $WORK/job, whose output is its last text.
chat=chat-$$
[ "$5" != --resume ] || chat=$6
cat >"$WORK/prompt"
echo "start $*" >>"$WORK/starts"
if [ "$5" = --resume ] && [ -e "$WORK/forgotten" ]; then
	echo "No conversation found" >&2
	exit 1
fi
echo '{"type":"system","subtype":"init","session_id":"'"$chat"'"}'
text=$(sh "$WORK/job") || exit
printf '{"type":"result","result":"%s"}\n' "$text"
