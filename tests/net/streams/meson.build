net_programs += 'streams/messages'
