SELECT chat.id, username, message, chat_channels.name
FROM chat
JOIN chat_speakers ON chat_speakers.id = speaker_id
JOIN chat_channels ON chat_channels.id = chat.channel_id
WHERE stamp = ?1
