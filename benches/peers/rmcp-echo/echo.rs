//! The least that a server on the official Rust SDK can be: one tool, and no store.

use rmcp::handler::server::wrapper::Parameters;
use rmcp::{ServiceExt, schemars, tool, tool_router, transport};

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Words {
    text: String,
}

#[derive(Clone)]
struct Echo;

#[tool_router(server_handler)]
impl Echo {
    #[tool(description = "Returns the text")]
    fn echo(&self, Parameters(words): Parameters<Words>) -> String {
        words.text
    }
}

// The lighter runtime, so that the SDK does not pay for starting a pool of workers.
#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    Echo.serve(transport::stdio()).await?.waiting().await?;
    Ok(())
}
