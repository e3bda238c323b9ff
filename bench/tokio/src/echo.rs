// SPDX-License-Identifier: MIT
//! The echo server, on one thread.

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpSocket, TcpStream};

async fn echo(mut connection: TcpStream) -> std::io::Result<()> {
    let mut buffer = [0; 4096];
    connection.set_nodelay(true)?;
    loop {
        match connection.read(&mut buffer).await? {
            0 => return Ok(()),
            size => connection.write_all(&buffer[..size]).await?,
        }
    }
}

/// Prints its port, and serves that many connections to their end.
pub fn serve(connections: u64) -> std::io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    runtime.block_on(async {
        let socket = TcpSocket::new_v4()?;
        socket.bind(([127, 0, 0, 1], 0).into())?;
        let listener = socket.listen(4096)?;
        println!("{}", listener.local_addr()?.port());
        let mut clients = Vec::new();
        for _ in 0..connections {
            clients.push(tokio::spawn(echo(listener.accept().await?.0)));
        }
        for client in clients {
            client.await??;
        }
        Ok(())
    })
}
