net_programs += 'streams/messages'
net_programs += 'streams/outbox'
