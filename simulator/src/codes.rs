//! The codes of the stamps that the models make.

pub const SOURCE_EMIT: u8 = 1;
pub const QUEUE_IN: u8 = 2;
pub const QUEUE_OUT: u8 = 3;
pub const TRANSFORM_IN: u8 = 4;
pub const TRANSFORM_OUT: u8 = 5;
pub const SINK_WRITE_DONE: u8 = 6;
pub const SOURCE_READ_END: u8 = 101;
pub const SINK_WRITE_START: u8 = 108;
pub const SINK_WRITE_END: u8 = 109;
pub const SOURCE_READ_START: u8 = 201;
pub const FLOW_CONTROL_AUDIT_START: u8 = 226;
pub const FLOW_CONTROL_AUDIT_END: u8 = 227;
pub const SINK_ERROR_ROUTED: u8 = 221;
pub const SINK_ERROR_DROPPED: u8 = 222;

pub fn name(code: u8) -> &'static str {
    match code {
        SOURCE_EMIT => "SOURCE_EMIT",
        QUEUE_IN => "QUEUE_IN",
        QUEUE_OUT => "QUEUE_OUT",
        TRANSFORM_IN => "TRANSFORM_IN",
        TRANSFORM_OUT => "TRANSFORM_OUT",
        SINK_WRITE_DONE => "SINK_WRITE_DONE",
        SOURCE_READ_END => "SOURCE_READ_END",
        SINK_WRITE_START => "SINK_WRITE_START",
        SINK_WRITE_END => "SINK_WRITE_END",
        SOURCE_READ_START => "SOURCE_READ_START",
        FLOW_CONTROL_AUDIT_START => "FLOW_CONTROL_AUDIT_START",
        FLOW_CONTROL_AUDIT_END => "FLOW_CONTROL_AUDIT_END",
        SINK_ERROR_ROUTED => "SINK_ERROR_ROUTED",
        SINK_ERROR_DROPPED => "SINK_ERROR_DROPPED",
        _ => panic!("the model has no stamp {code}"),
    }
}
